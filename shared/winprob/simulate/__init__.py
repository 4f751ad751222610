"""Games drawn from a known process, whose forecasts are therefore known to be right, or wrong."""

"""winprob's own formats, for whoever sends it plays or forecasts."""

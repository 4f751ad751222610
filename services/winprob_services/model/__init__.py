"""Owns each game's lists of plays and turns them into forecasts."""

"""Cards: a game's chart as a picture for social posts."""

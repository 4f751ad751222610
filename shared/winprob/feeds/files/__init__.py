"""Saved games: finding the files, recognising each one's format, and the table of games beside them."""

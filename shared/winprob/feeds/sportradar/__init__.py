"""Sportradar's documents and push stream."""

from winprob.game.rules import League

LEAGUES: dict[str, League] = {"nba": "nba", "wnba": "wnba"}  # By its name for each.

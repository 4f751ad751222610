"""Team and player ratings from the games of earlier dates, as the prior of a game with no line."""

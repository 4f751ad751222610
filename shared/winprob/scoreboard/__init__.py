"""From what a scoreboard shows, slips and all, to the rows of the game that was played."""

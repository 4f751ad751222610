"""Scoreboard consoles, which winprob listens to over a serial port or the network."""

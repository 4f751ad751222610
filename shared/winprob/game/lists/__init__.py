"""A game as a list of plays that its sources correct, and take over from one another."""

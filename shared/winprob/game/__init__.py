"""Plays, league rules and the state machine."""

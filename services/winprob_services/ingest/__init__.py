"""Translates feeds into messages on the bus."""

"""Feeds that winprob asks: what they share, and a module for each provider."""

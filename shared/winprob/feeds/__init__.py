"""A provider's documents as games and plays, one module for each."""

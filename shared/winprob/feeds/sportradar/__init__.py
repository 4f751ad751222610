"""Sportradar's documents and push stream."""

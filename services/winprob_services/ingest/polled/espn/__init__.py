"""The source `espn`."""

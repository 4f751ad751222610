"""The published games as every output sees them, now or some seconds ago."""

"""The NBA's own documents and tables."""

"""What the services say to one another, each message defined once."""

"""The graphics that an operator can take to air: what each says of a game, and which one is taken."""

"""What a user might build instead, on our library's game logic."""

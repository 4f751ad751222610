"""What the connection adds to redis-py: types for its commands, and logging in to Sentinels."""

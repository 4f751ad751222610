"""The monitor's first stage, one for each shard: each game's timeline, ticker, alerts and summary."""

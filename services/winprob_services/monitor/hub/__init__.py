"""The monitor's last stage, which merges the shards and publishes everything."""

"""What the gateway pushes to: webhooks and MQTT brokers."""

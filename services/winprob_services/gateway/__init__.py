"""Serves what the monitor publishes: REST, streams, pages, MQTT and webhooks."""

"""Plays and forecasts that are sent to winprob, by HTTP or MQTT."""

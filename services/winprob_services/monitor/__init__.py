"""Keeps maxima, alerts and calibration, and publishes the updates stream."""

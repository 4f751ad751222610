"""Calibration as the API gives it: for all games or for some, and one forecaster against another."""

"""Alerts: what a timeline gives cause for, and how it is said on air."""

"""Plotly figures as plain dictionaries, and a page that holds them. Plotly's Python is never imported."""

from winprob.charts.audit import audit_charts
from winprob.charts.pages import page, plotly_js, write_page
from winprob.charts.theme import CONFIG, DARK, LIGHT, Chart, Theme, axis, figure

__all__ = [
    "CONFIG",
    "DARK",
    "LIGHT",
    "Chart",
    "Theme",
    "audit_charts",
    "axis",
    "figure",
    "page",
    "plotly_js",
    "write_page",
]

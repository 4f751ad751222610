"""Probability paths to summaries, and summaries to figures. For tables, see `winprob.audit.frames`."""

from winprob.audit.comparison import compare
from winprob.audit.detector import Alarm, Drift, drift
from winprob.audit.headline import figures, reached_and_lost
from winprob.audit.measuring import summarize_each, summarize_game, summarize_games, summarize_series
from winprob.audit.paths import Paths
from winprob.audit.peaks import peak_distance, peak_law
from winprob.audit.reporting import audit, report
from winprob.audit.summary import Summary, total
from winprob.audit.verdict import Standard

__all__ = [
    "Alarm",
    "Drift",
    "Paths",
    "Standard",
    "Summary",
    "audit",
    "compare",
    "drift",
    "figures",
    "peak_distance",
    "peak_law",
    "reached_and_lost",
    "report",
    "summarize_each",
    "summarize_game",
    "summarize_games",
    "summarize_series",
    "total",
]

"""The pieces that several charts draw alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from winprob.charts.theme import Json, Theme


@dataclass(frozen=True)
class Forecaster:
    """One forecaster's audit report, with the name and the colour that it has in every chart."""

    name: str
    report: Json
    colour: str

    def trace(self, kind: str = "scatter", **settings: Any) -> Json:
        named = {"name": self.name, "legendgroup": self.name}
        marker = {"color": self.colour, **({"size": 7} if kind == "scatter" else {})}
        return {"type": kind, **named, "marker": marker, **settings}

    def error_bars(self, values: Sequence[float], intervals: Sequence[Sequence[float]]) -> Json:
        return error_bars(values, intervals) | {"color": self.colour}


def error_bars(values: Sequence[float], intervals: Sequence[Sequence[float]]) -> Json:
    pairs = list(zip(values, intervals, strict=True))
    return {
        "array": [high - value for value, (_, high) in pairs],
        "arrayminus": [value - low for value, (low, _) in pairs],
        "thickness": 1.2,
        "width": 0,
    }


def dotted(theme: Theme) -> Json:
    return {"color": theme.guide, "width": 1.5, "dash": "dot"}


def guide_line(theme: Theme, name: str, x: list[float], y: list[float], **settings: Any) -> Json:
    look = {"mode": "lines", "line": dotted(theme), "hoverinfo": "skip"}
    return {"name": name, "x": x, "y": y, **look, **settings}


def upright_line(theme: Theme, x: float) -> Json:
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": dotted(theme)}

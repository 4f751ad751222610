"""The charts of an audit report. The first report is the subject, and any others are drawn over it."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from winprob.charts.theme import CHANCE, LIGHT, Chart, Json, Theme, axis, figure, on_panel, panels

QUARTERS = {"Q1": "First quarter", "Q2": "Second quarter", "Q3": "Third quarter", "Q4": "Fourth quarter"}


@dataclass(frozen=True)
class _Drawn:
    name: str
    report: Json
    colour: str

    def trace(self, kind: str = "scatter", **settings: Any) -> Json:
        named = {"name": self.name, "legendgroup": self.name}
        return {"type": kind, **named, "marker": {"color": self.colour, "size": 7}, **settings}

    def bars(self, values: list[float], intervals: list[list[float]]) -> Json:
        pairs = list(zip(values, intervals, strict=True))
        return {
            "array": [high - value for value, (_, high) in pairs],
            "arrayminus": [value - low for value, (low, _) in pairs],
            **{"color": self.colour, "thickness": 1.2, "width": 0},
        }


def audit_charts(reports: Mapping[str, Json], theme: Theme = LIGHT) -> list[Chart]:
    """Every chart that the first report has data for, from reports by the name to show."""
    drawn = [
        _Drawn(html.escape(name, quote=False), report, theme.colours[place % len(theme.colours)])
        for place, (name, report) in enumerate(reports.items())
    ]
    makers = (_movement, _wealth)[: drawn[0].report["series"]]  # One series makes no line of winnings.
    charts = [make(drawn, theme) for make in makers]
    if drawn[0].report["finished"]:
        finished = [one for one in drawn if one.report["finished"]]
        on_outcomes = (_calibration, _crossings, _peaks, _selections, _by_quarter, _quarter_ends)
        charts += [make(finished, theme) for make in on_outcomes]
    return charts


def _guide(theme: Theme, name: str, x: list[float], y: list[float], **settings: Any) -> Json:
    line = {"color": theme.guide, "width": 1.5, "dash": "dot"}
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", **settings}


def _upright(theme: Theme, x: float) -> Json:
    line = {"color": theme.guide, "width": 1.5, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _binned(one: _Drawn, quarter: str, **settings: Any) -> Json:
    bins = one.report["calibration"][quarter]["bins"]
    observed = [cell["observed"] for cell in bins]
    return one.trace(
        x=[cell["forecast"] for cell in bins],
        y=observed,
        error_y=one.bars(observed, [cell["interval"] for cell in bins]),
        customdata=[cell["series"] for cell in bins],
        mode="markers",
        hovertemplate="Said %{x:.1%}, happened %{y:.1%}<br>%{customdata:,} "
        + one.report["noun"]
        + "<extra></extra>",
        **settings,
    )


def _calibration(drawn: list[_Drawn], theme: Theme) -> Chart:
    steps = drawn[0].report["isotonic"]
    fit = {
        "name": "Best rising fit",
        "x": [step[end] for step in steps for end in ("from", "to")],
        "y": [step["observed"] for step in steps for _ in range(2)],
        **{
            "mode": "lines",
            "line": {"color": drawn[0].colour, "width": 1.5},
            "opacity": 0.45,
            "hoverinfo": "skip",
        },
    }
    data = [*(_binned(one, "all") for one in drawn), fit, _guide(theme, "Calibrated", [0, 1], [0, 1])]
    axes = {
        "xaxis": axis(theme, "The forecast", **CHANCE),
        "yaxis": axis(theme, "How often it happened", **CHANCE),
    }
    return Chart(
        id="calibration",
        title="Does 70% happen 70% of the time?",
        caption="Forecasts in 20 groups. Calibrated ones lie on the diagonal, give or take their bars. "
        "This is a weak test: a forecast can pass it and still swing far too much.",
        figure=figure(theme, data, **axes),
    )


def _rows_of_dots(theme: Theme, data: list[Json], x: Json, guide: float, **layout: Any) -> Json:
    y = axis(theme, type="category", autorange="reversed", showgrid=False, ticksuffix="  ")
    grouped = {"scattermode": "group", "scattergap": 0.6, "showlegend": len(data) > 1}
    dots = [trace | {"mode": "markers", "orientation": "h"} for trace in data]
    return figure(
        theme, dots, **({"xaxis": x, "yaxis": y, "shapes": [_upright(theme, guide)]} | grouped | layout)
    )


def _crossings(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        levels = [level for level in one.report["crossings"] if level["ratio"] is not None]
        ratios = [level["ratio"] for level in levels]
        trace = one.trace(
            x=ratios,
            y=[f"First to {level['level']:.0%}" for level in levels],
            error_x=one.bars(ratios, [level["interval"] for level in levels]),
            text=[
                f"{at['lost']:,} of {at['series']:,} lost; {at['expected']:,.1f} expected" for at in levels
            ],
            hoverinfo="text",
        )
        data.append(trace)
    top = drawn[0].report["crossings"][-1]
    x = axis(theme, "Losses over expected", rangemode="tozero", ticksuffix="×")
    return Chart(
        id="crossings",
        title="Do sure things lose too often?",
        caption=f"Of {top['series']:,} sides first to reach {top['level']:.0%}, {top['lost']:,} lost; "
        f"their odds implied {top['expected']:,.1f}. A bar that crosses the dotted line is within chance.",
        figure=_rows_of_dots(theme, data, x, 1),
    )


def _selections(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        groups = one.report["selections"]
        gaps = [100 * (group["observed"] - group["forecast"]) for group in groups]
        intervals = [[100 * (end - group["forecast"]) for end in group["interval"]] for group in groups]
        trace = one.trace(
            x=gaps,
            y=[group["name"][0].upper() + group["name"][1:] for group in groups],
            error_x=one.bars(gaps, intervals),
            text=[
                f"Said {at['forecast']:.1%}, won {at['observed']:.1%} of {at['series']:,}" for at in groups
            ],
            hoverinfo="text",
        )
        data.append(trace)
    return Chart(
        id="selections",
        title="Does the leader win as often as promised?",
        caption="The leader's record at moments that anyone could pick out as they happen. Left of the "
        "dotted line, leaders won less often than the forecast said.",
        figure=_rows_of_dots(theme, data, axis(theme, "Won minus said (% points)"), 0),
    )


def _movement(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        if (ratio := one.report["movement_ratio"]) is not None:
            bars = one.bars([ratio], [one.report["movement_interval"] or [ratio, ratio]]) | {
                "color": theme.text
            }
            hover = "%{x:.2f}×<extra></extra>"
            data.append(one.trace("bar", x=[ratio], y=[one.name], error_x=bars, hovertemplate=hover))
    calibrated: Json = {
        "type": "bar",
        "x": [1],
        "y": ["Calibrated"],
        "marker": {"color": theme.guide},
        "hoverinfo": "skip",
    }
    if span := drawn[0].report["movement_range"]:
        calibrated["error_x"] = drawn[0].bars([1], [span]) | {"color": theme.text}
    layout = {
        "xaxis": axis(theme, "Actual over expected", ticksuffix="×"),
        "yaxis": axis(theme, type="category", autorange="reversed", ticksuffix="  "),
        **{"shapes": [_upright(theme, 1)], "showlegend": False, "bargap": 0.6},
    }
    return Chart(
        id="movement",
        title="Does it swing too much?",
        caption="The starting odds fix how much a calibrated forecast moves on average, adding up its "
        "squared changes. More than that is overreaction; less is timidity. A small sample can be "
        "far off by luck.",
        figure=figure(theme, [trace | {"orientation": "h"} for trace in (*data, calibrated)], **layout),
    )


def _shares(counts: list[float]) -> Json:
    """A histogram over 0 to 1, as the share in each bin."""
    whole = sum(counts) or 1
    return {
        "x": [(at + 0.5) / len(counts) for at in range(len(counts))],
        "y": [count / whole for count in counts],
    }


def _histogram(one: _Drawn, counts: list[float], is_subject: bool, **settings: Any) -> Json:
    hover = "%{y:.1%} near %{x:.0%}<extra></extra>"
    look: Json = {"kind": "bar", "marker": {"color": one.colour}, "opacity": 0.8}
    if not is_subject:
        look = {"mode": "lines", "line": {"color": one.colour, "shape": "hvh", "width": 2}}
    return one.trace(**_shares(counts), **look, hovertemplate=hover, **settings)


def _peaks(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = [_histogram(one, one.report["peaks"]["observed"], one is drawn[0]) for one in drawn]
    law = _guide(theme, "The law", **_shares(drawn[0].report["peaks"]["expected"]))
    axes = {
        "xaxis": axis(theme, "The best chance that the loser was given", **CHANCE),
        "yaxis": axis(theme, "Share of losers", tickformat=".0%"),
    }
    return Chart(
        id="peaks",
        title="How high did the losers get?",
        caption="Even a perfect forecast gives some losers 99%: one in 99, from even odds. The line is "
        "that law for these starting odds. Sudden jumps make high peaks rarer, so only an excess "
        "on the right is a fault.",
        figure=figure(theme, [*data, law | {"line": {"color": theme.text, "width": 2}}], bargap=0.08, **axes),
    )


def _wealth(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = [
        one.trace(
            x=one.report["wealth"]["series"],
            y=one.report["wealth"]["bits"],
            mode="lines",
            hovertemplate="%{y:.1f} bits after %{x:,}<extra></extra>",
        )
        for one in drawn
    ]
    subject = drawn[0].report
    series = subject["wealth"]["series"]
    bar = [
        max(subject["evidence_needed_bits"], subject["departure_allowed_bits"] * count) for count in series
    ]
    axes = {
        "xaxis": axis(theme, f"{subject['noun'].title()}, in order"),
        "yaxis": axis(theme, "Times the stake has doubled (bits)"),
    }
    return Chart(
        id="wealth",
        title="Could you make money betting against it?",
        caption="A bettor who knows nothing but the forecast's own past trades at its odds. Nobody can "
        "expect to profit from a calibrated forecast. The verdict is “inconsistent” when the "
        "winnings end above the dotted line.",
        figure=figure(theme, [*data, _guide(theme, "Fails above this", series, bar)], **axes),
    )


def _by_quarter(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = []
    for place, quarter in enumerate(QUARTERS):
        data += [_binned(one, quarter, showlegend=place == 0, **on_panel(place)) for one in drawn]
        data.append(_guide(theme, "Calibrated", [0, 1], [0, 1], showlegend=False, **on_panel(place)))
    ticks = CHANCE | {"dtick": 0.5}
    grid = panels(
        theme, list(QUARTERS.values()), 2, axis(theme, "Forecast", **ticks), axis(theme, "Happened", **ticks)
    )
    return Chart(
        id="quarters",
        title="Calibration, quarter by quarter",
        caption="The same test in each quarter of play, or each quarter of the time where there are no "
        "periods.",
        figure=figure(theme, data, height=460, showlegend=len(drawn) > 1, **grid),
    )


def _quarter_ends(drawn: list[_Drawn], theme: Theme) -> Chart:
    data = [
        _histogram(
            one,
            one.report["quarter_ends"][quarter],
            one is drawn[0],
            showlegend=place == 0,
            **on_panel(place),
        )
        for place, quarter in enumerate(QUARTERS)
        for one in drawn
    ]
    x, y = axis(theme, "Forecast", **CHANCE | {"dtick": 0.5}), axis(theme, "Share", tickformat=".0%")
    grid = panels(theme, list(QUARTERS.values()), 2, x, y, gap=0.2)
    for name in ("yaxis2", "yaxis4"):  # Each has a scale of its own.
        grid[name]["showticklabels"] = True
    return Chart(
        id="quarter-ends",
        title="Where the forecast stood as each quarter ended",
        caption="It starts bunched and spreads toward 0 and 100%. Between evenly matched sides, every "
        "value is about equally likely at half-time.",
        figure=figure(theme, data, height=460, bargap=0.08, showlegend=len(drawn) > 1, **grid),
    )

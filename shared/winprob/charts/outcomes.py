"""The audit's charts that hold forecasts against outcomes, and so need finished series."""

from typing import Any

from winprob.charts.theme import CHANCE, Chart, Json, Theme, axis, figure, on_panel, panels
from winprob.charts.traces import Forecaster, guide_line, upright_line

QUARTERS = {"Q1": "First quarter", "Q2": "Second quarter", "Q3": "Third quarter", "Q4": "Fourth quarter"}
PANEL_GAP = 0.26  # On a phone, any less runs one panel's 100% into the next one's 0%.


def outcome_charts(drawn: list[Forecaster], theme: Theme) -> list[Chart]:
    makers = (_calibration, _crossings, _peaks, _selections, _by_quarter, _quarter_ends)
    return [make(drawn, theme) for make in makers]


def _binned(one: Forecaster, quarter: str, **settings: Any) -> Json:
    bins = one.report["calibration"][quarter]["bins"]
    observed = [cell["observed"] for cell in bins]
    said = "Said %{x:.1%}, happened %{y:.1%}<br>%{customdata:,}"
    return one.trace(
        x=[cell["forecast"] for cell in bins],
        y=observed,
        error_y=one.error_bars(observed, [cell["interval"] for cell in bins]),
        customdata=[cell["series"] for cell in bins],
        mode="markers",
        hovertemplate=f"{said} {one.report['noun']}<extra></extra>",
        **settings,
    )


def _calibration(drawn: list[Forecaster], theme: Theme) -> Chart:
    steps = drawn[0].report["isotonic"]
    fit = {
        "name": "Best rising fit",
        "x": [step[end] for step in steps for end in ("from", "to")],
        "y": [step["observed"] for step in steps for _ in range(2)],
        "mode": "lines",
        "line": {"color": drawn[0].colour, "width": 1.5},
        "opacity": 0.45,
        "hoverinfo": "skip",
    }
    data = [*(_binned(one, "all") for one in drawn), fit, guide_line(theme, "Calibrated", [0, 1], [0, 1])]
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
        theme, dots, **({"xaxis": x, "yaxis": y, "shapes": [upright_line(theme, guide)]} | grouped | layout)
    )


def _crossings(drawn: list[Forecaster], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        levels = [level for level in one.report["crossings"] if level["ratio"] is not None]
        ratios = [level["ratio"] for level in levels]
        trace = one.trace(
            x=ratios,
            y=[f"First to {level['level']:.0%}" for level in levels],
            error_x=one.error_bars(ratios, [level["interval"] for level in levels]),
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


def _selections(drawn: list[Forecaster], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        groups = one.report["selections"]
        gaps = [100 * (group["observed"] - group["forecast"]) for group in groups]
        intervals = [[100 * (end - group["forecast"]) for end in group["interval"]] for group in groups]
        trace = one.trace(
            x=gaps,
            y=[group["name"][0].upper() + group["name"][1:] for group in groups],
            error_x=one.error_bars(gaps, intervals),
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


def _shares(counts: list[float]) -> Json:
    """A histogram over 0 to 1, as the share in each bin."""
    whole = sum(counts) or 1
    return {
        "x": [(at + 0.5) / len(counts) for at in range(len(counts))],
        "y": [count / whole for count in counts],
    }


def _histogram(one: Forecaster, counts: list[float], is_subject: bool, **settings: Any) -> Json:
    hover = "%{y:.1%} near %{x:.0%}<extra></extra>"
    look: Json = {"kind": "bar", "marker": {"color": one.colour}, "opacity": 0.8}
    if not is_subject:
        look = {"mode": "lines", "line": {"color": one.colour, "shape": "hvh", "width": 2}}
    return one.trace(**_shares(counts), **look, hovertemplate=hover, **settings)


def _peaks(drawn: list[Forecaster], theme: Theme) -> Chart:
    data = [_histogram(one, one.report["peaks"]["observed"], one is drawn[0]) for one in drawn]
    law = guide_line(theme, "The law", **_shares(drawn[0].report["peaks"]["expected"]))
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


def _by_quarter(drawn: list[Forecaster], theme: Theme) -> Chart:
    data = []
    for place, quarter in enumerate(QUARTERS):
        data += [_binned(one, quarter, showlegend=place == 0, **on_panel(place)) for one in drawn]
        data.append(guide_line(theme, "Calibrated", [0, 1], [0, 1], showlegend=False, **on_panel(place)))
    ticks = CHANCE | {"dtick": 0.5}
    grid = panels(
        theme,
        list(QUARTERS.values()),
        2,
        axis(theme, "Forecast", **ticks),
        axis(theme, "Happened", **ticks),
        PANEL_GAP,
    )
    return Chart(
        id="quarters",
        title="Calibration, quarter by quarter",
        caption="The same test in each quarter of play, or each quarter of the time where there are no "
        "periods.",
        figure=figure(theme, data, height=460, showlegend=len(drawn) > 1, **grid),
    )


def _quarter_ends(drawn: list[Forecaster], theme: Theme) -> Chart:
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
    grid = panels(theme, list(QUARTERS.values()), 2, x, y, PANEL_GAP)
    for name in ("yaxis2", "yaxis4"):  # Each has a scale of its own.
        grid[name]["showticklabels"] = True
    return Chart(
        id="quarter-ends",
        title="Where the forecast stood as each quarter ended",
        caption="It starts bunched and spreads toward 0 and 100%. Between evenly matched sides, every "
        "value is about equally likely at half-time.",
        figure=figure(theme, data, height=460, bargap=0.08, showlegend=len(drawn) > 1, **grid),
    )

"""The charts of an audit report. The first report is the subject, and any others are drawn over it."""

import html
from collections.abc import Mapping

from winprob.charts.outcomes import outcome_charts
from winprob.charts.theme import LIGHT, Chart, Json, Theme, axis, figure
from winprob.charts.traces import Forecaster, error_bars, guide_line, upright_line


def audit_charts(reports: Mapping[str, Json], theme: Theme = LIGHT) -> list[Chart]:
    """Every chart that the first report has data for, from reports by the name to show."""
    drawn = [
        Forecaster(html.escape(name, quote=False), report, theme.colours[place % len(theme.colours)])
        for place, (name, report) in enumerate(reports.items())
    ]
    makers = (_movement, _wealth)[: drawn[0].report["series"]]  # One series makes no line of winnings.
    charts = [make(drawn, theme) for make in makers]
    if drawn[0].report["finished"]:
        charts += outcome_charts([one for one in drawn if one.report["finished"]], theme)
    return charts


def _movement(drawn: list[Forecaster], theme: Theme) -> Chart:
    data = []
    for one in drawn:
        if (ratio := one.report["movement_ratio"]) is not None:
            interval = one.report["movement_interval"] or [ratio, ratio]
            bars = error_bars([ratio], [interval]) | {"color": theme.text}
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
        calibrated["error_x"] = error_bars([1], [span]) | {"color": theme.text}
    layout = {
        "xaxis": axis(theme, "Actual over expected", ticksuffix="×"),
        "yaxis": axis(theme, type="category", autorange="reversed", ticksuffix="  "),
        "shapes": [upright_line(theme, 1)],
        "showlegend": False,
        "bargap": 0.6,
    }
    return Chart(
        id="movement",
        title="Does it swing too much?",
        caption="The starting odds fix how much a calibrated forecast moves on average, adding up its "
        "squared changes. More than that is overreaction; less is timidity. A small sample can be "
        "far off by luck.",
        figure=figure(theme, [trace | {"orientation": "h"} for trace in (*data, calibrated)], **layout),
    )


def _wealth(drawn: list[Forecaster], theme: Theme) -> Chart:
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
        figure=figure(theme, [*data, guide_line(theme, "Fails above this", series, bar)], **axes),
    )

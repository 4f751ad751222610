"""Charts of the forecasts themselves."""

import html
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from winprob.charts.theme import CHANCE, LIGHT, Chart, Json, Theme, axis, figure, on_panel, panels


class SampleGame(NamedTuple):
    minutes: list[float]
    p_home: list[float]
    margin: list[float]


def games_chart(games: Sequence[SampleGame], theme: Theme = LIGHT, columns: int = 3) -> Chart:
    """A small panel for each game: its probability over its margin."""
    titles = []
    for number, game in enumerate(games, 1):
        peak = 1 - min(game.p_home) if game.p_home[-1] > 0.5 else max(game.p_home)
        titles.append(f"{number}. Loser's peak {peak:.1%}")
    x, y = axis(theme, "Minute", dtick=12), axis(theme, "", **CHANCE | {"dtick": 0.5})
    layout = panels(theme, titles, columns, x, y, gap=0.08)
    widest = 1.04 * max(10, *(abs(margin) for game in games for margin in game.margin))
    data: list[Json] = []
    for place, game in enumerate(games):
        axes, right = on_panel(place), len(games) + place + 1
        is_rightmost = place % columns == columns - 1
        layout[f"yaxis{right}"] = axis(theme, range=[-widest, widest], showgrid=False, nticks=4) | {
            **{"overlaying": axes["yaxis"], "anchor": axes["xaxis"], "side": "right"},
            **{"showticklabels": is_rightmost, "tickmode": "auto"},
        }
        shared = {"x": game.minutes, "mode": "lines", "showlegend": place == 0, "hoverinfo": "x+y", **axes}
        chance = {"name": "Home side's chance (left)", "line": {"color": theme.colours[0], "width": 1.6}}
        lead = {"name": "Its lead in points (right)", "line": {"color": theme.colours[1], "width": 1}}
        data += [
            shared | chance | {"y": game.p_home},
            shared | lead | {"y": game.margin, "yaxis": f"y{right}"},
        ]
    height = 110 + 135 * -(-len(games) // columns)
    return Chart(
        id="games",
        title=f"The first {len(games)} games" if len(games) > 1 else "The game",
        caption="None was picked for drama. The same lead counts for more as the clock runs down.",
        figure=figure(theme, data, height=height, **layout),
        wide=True,
    )


def series_chart(
    series: Mapping[str, tuple[Sequence[float | str], Sequence[float]]], theme: Theme = LIGHT
) -> Chart:
    """A few series, each as its times and probabilities."""
    data = [
        {"name": html.escape(name, quote=False), "x": times, "y": p, "mode": "lines", "line": {"shape": "hv"}}
        for name, (times, p) in series.items()
    ]
    return Chart(
        id="series",
        title="The forecast over time",
        caption="Each change should be news: the line so far should not tell you which way it goes next.",
        figure=figure(theme, data, xaxis=axis(theme), yaxis=axis(theme, **CHANCE | {"hoverformat": ".1%"})),
        wide=True,
    )

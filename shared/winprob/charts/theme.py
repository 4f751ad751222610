"""The look that every chart shares."""

from typing import Any, NamedTuple, NotRequired, TypedDict

Json = dict[str, Any]

FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
CHANCE: Json = {"range": [-0.02, 1.02], "tickformat": ".0%", "dtick": 0.25}
# Plotly's own toolbar has a button that uploads the chart.
CONFIG: Json = {"responsive": True, "displayModeBar": False, "showSendToCloud": False}


class Theme(NamedTuple):
    text: str
    grid: str
    guide: str  # What a calibrated forecaster would show.
    colours: tuple[str, ...]  # Told apart with any kind of colour vision.


LIGHT = Theme("#39424e", "#e8ebef", "#6b7480", ("#1f6fc4", "#d9730d", "#1a936f", "#a4508b"))
DARK = Theme("#c5cdd8", "rgba(255,255,255,0.09)", "#97a1af", ("#5aa9ff", "#ffab4a", "#4fd1a5", "#e08fd0"))


class Chart(TypedDict):
    """`title` and `caption` are plain text for the page to set. `figure` is for `Plotly.react`."""

    id: str
    title: str
    caption: str
    figure: Json
    wide: NotRequired[bool]


def axis(theme: Theme, title: str = "", **settings: Any) -> Json:
    return {
        "title": {"text": title, "standoff": 8, "font": {"size": 12}},
        "gridcolor": theme.grid,
        "zeroline": False,
        "automargin": True,
        "ticklabelstandoff": 4,  # The two axes' zeros would touch.
        "fixedrange": True,  # Dragging on a phone scrolls the page.
        **settings,
    }


def figure(theme: Theme, data: list[Json], **layout: Any) -> Json:
    base = {
        "height": 340,
        "margin": {"l": 8, "r": 12, "t": 30, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": FONT, "size": 12, "color": theme.text},
        "colorway": list(theme.colours),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"},
        "hovermode": "closest",
    }
    return {"data": data, "layout": base | layout, "config": CONFIG}


def panels(theme: Theme, titles: list[str], columns: int, x: Json, y: Json, gap: float = 0.14) -> Json:
    """The layout of small charts in a grid. Put a trace on one with `on_panel`."""
    rows = -(-len(titles) // columns)
    layout: Json = {
        "grid": {"rows": rows, "columns": columns, "pattern": "independent", "xgap": gap, "ygap": 0.3},
        "annotations": [],
        "margin": {"l": 8, "r": 16, "t": 56, "b": 8},
    }
    for place, title in enumerate(titles):
        axes = on_panel(place)
        is_bottom, is_left = place >= len(titles) - columns, place % columns == 0
        layout[axes["xaxis"].replace("x", "xaxis")] = x if is_bottom else x | {"title": None}
        layout[axes["yaxis"].replace("y", "yaxis")] = (
            y if is_left else y | {"title": None, "showticklabels": False}
        )
        where = {"xref": f"{axes['xaxis']} domain", "yref": f"{axes['yaxis']} domain", "x": 0, "y": 1}
        label = {"text": title, "showarrow": False, "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append(where | label | {"font": {"color": theme.text}})
    return layout


def on_panel(place: int) -> dict[str, str]:
    number = str(place + 1) if place else ""
    return {"xaxis": f"x{number}", "yaxis": f"y{number}"}

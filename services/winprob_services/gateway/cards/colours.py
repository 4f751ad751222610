"""A card's colours: the theme's, and one for each side that can be told apart on its background."""

import math
from itertools import product
from typing import NamedTuple

from winprob.game.plays import Side
from winprob_services.gateway.branding import palette
from winprob_services.gateway.branding.palette import GRAPHIC_CONTRAST, TEXT_CONTRAST, legible, mix
from winprob_services.gateway.branding.themes import Theme
from winprob_services.gateway.state.display import Display

_BLUE, _ORANGE = "#3d9bf5", "#ffa53d"
_FAR_ENOUGH = 0.15
# Linear RGB to Oklab's lightness and blue-yellow axis. Its red-green axis is no help to many viewers.
_CONES = ((0.4122, 0.5363, 0.0514), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.63))
_AXES = ((0.2105, 0.7936, -0.0041), (0.0259, 0.7828, -0.8087))


class Colours(NamedTuple):
    ground: str
    text: str
    muted: str
    rule: str
    band: str
    accent: str
    sides: dict[Side, str]


def colours_of(theme: Theme, display: Display) -> Colours:
    chosen = palette.palette(theme.background, theme.text, theme.accent)
    ground, text = chosen.background or palette.PANEL, chosen.text or palette.TEXT
    return Colours(
        ground,
        text,
        muted=legible(mix(text, ground, 0.36), ground, TEXT_CONTRAST),
        rule=mix(ground, text, 0.2),
        band=mix(ground, text, 0.04),
        accent=chosen.accent or palette.ACCENT,
        sides=_sides(display, ground, text),
    )


def _sides(display: Display, ground: str, text: str) -> dict[Side, str]:
    """The sides' own colours if they will do. The away side yields first."""

    def choices(*colours: str) -> list[tuple[int, str]]:
        return list(enumerate(legible(colour, ground, GRAPHIC_CONTRAST) for colour in colours if colour))

    homes = choices(display.home_colour, display.home_second_colour, _BLUE, text)
    aways = choices(display.away_colour, display.away_second_colour, _ORANGE, text, _BLUE)

    def cost(pair: tuple[tuple[int, str], ...]) -> tuple[float, float]:
        (home_place, home), (away_place, away) = pair
        return max(_FAR_ENOUGH - math.dist(_seen(home), _seen(away)), 0), 1.5 * home_place + away_place

    (_, home), (_, away) = min(product(homes, aways), key=cost)
    return {"home": home, "away": away}


def _seen(colour: str) -> list[float]:
    def times(matrix: tuple[tuple[float, ...], ...], vector: list[float]) -> list[float]:
        return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in matrix]

    return times(_AXES, [math.cbrt(cone) for cone in times(_CONES, palette.linear(colour))])

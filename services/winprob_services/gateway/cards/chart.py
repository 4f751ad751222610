"""A card's chart: the home side's chance above the middle, and the away side's below it."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from winprob_services.gateway.cards.canvas import FINE, Box, Canvas
from winprob_services.gateway.cards.colours import Colours
from winprob_services.gateway.cards.content import Card, Fact, Point, path_of

BADGE = 17  # The radius of the number that ties a fact to its moment.

_AXIS_WIDTH, _AXIS_HEIGHT = 76, 46
_LINE = 5
_AREA = 70  # Its opacity, of 255.


def draw_chart(canvas: Canvas, colours: Colours, card: Card, facts: Sequence[Fact], box: Box) -> None:
    game, rules, path = card.game, card.game.rules, path_of(card)
    plot = Box(box.left + _AXIS_WIDTH, box.top, box.right, box.bottom - _AXIS_HEIGHT)
    periods = range(1, max(rules.periods, *(row.period for row in card.rows)) + 1)
    ends = [0, *(rules.elapsed(period, 0) for period in periods)]

    def place(point: Point) -> tuple[float, float]:
        return plot.left + plot.width * point[0] / ends[-1], plot.bottom - plot.height * point[1]

    edges = [round(place((seconds, 0))[0]) for seconds in ends]
    for period, (left, right) in zip(periods, pairwise(edges), strict=True):
        if period % 2:
            canvas.fill(Box(left, plot.top, right, plot.bottom), colours.band)
        label = Box(left + 4, plot.bottom + BADGE, right - 4, box.bottom)
        if canvas.width(rules.period_name(period), 17) <= label.width:
            canvas.text(rules.period_name(period), label, 24, colours.muted, "centre")
    for p_home, words in ((1, "100%"), (0.5, "50%"), (0, "100%")):
        y = round(place((0, p_home))[1])
        canvas.fill(Box(plot.left, y - 1, plot.right, y + 1), colours.rule)
        canvas.text(
            words, Box(box.left, y - 15, plot.left - 12, y + 15), 22, colours.muted, "right", bold=False
        )

    # A scoreboard has many readings to a pixel.
    pixels = groupby(map(place, path), lambda point: (round(point[0]), round(point[1])))
    points = [next(alike) for _, alike in pixels]
    _draw_halves(canvas, colours, points, plot)
    _name_halves(canvas, colours, card, points, plot)
    if game.status != "final":
        canvas.disc(*points[-1], 14, colours.ground)
        canvas.disc(*points[-1], 10, colours.text)
    spots = [place(fact.point) for fact in facts]
    if len(spots) == 2 and math.dist(*spots) < 2 * BADGE:  # Neither may cover the other.
        spots[0] = (spots[1][0] - 2 * BADGE - 2, spots[0][1])
    for number, spot in enumerate(spots, 1):
        draw_badge(canvas, colours, number, *spot)


def draw_badge(canvas: Canvas, colours: Colours, number: int, x: float, y: float) -> None:
    canvas.disc(x, y, BADGE + 3, colours.ground)
    canvas.disc(x, y, BADGE, colours.text)
    canvas.text(str(number), Box.around(x, y, BADGE), 21, colours.ground, "centre")


def _draw_halves(canvas: Canvas, colours: Colours, points: Sequence[Point], plot: Box) -> None:
    """Each half is a window on the same path, in its own side's colour."""
    middle = plot.top + plot.height // 2
    whole = Box(plot.left - _LINE, plot.top - _LINE, plot.right + _LINE, plot.bottom + _LINE)
    halves = (whole._replace(bottom=middle), whole._replace(top=middle))
    for half, colour in zip(halves, (colours.sides["home"], colours.sides["away"]), strict=True):
        line = [((x - half.left) * FINE, (y - half.top) * FINE) for x, y in points]
        level = (middle - half.top) * FINE
        with canvas.mask(half, colour) as draw:
            draw.polygon([(line[0][0], level), *line, (line[-1][0], level)], _AREA)
            draw.line(line, 255, _LINE * FINE)
            for joint in line:
                draw.circle(joint, _LINE * FINE / 2 - 1, 255)


def _name_halves(canvas: Canvas, colours: Colours, card: Card, points: Sequence[Point], plot: Box) -> None:
    """Each name goes at its side's edge, as far to the left as the line leaves room."""
    height, gap = 56, 16
    named = ((card.game.display.home, 0), (card.game.display.away, plot.height - height))
    for code, down in named:
        strip = plot.strip(down, height)
        width = min(canvas.width(code, 28), plot.width // 2)
        spots = [
            strip._replace(left=left, right=left + width)
            for left in range(plot.left + gap, plot.right - width, 40)
        ]

        def crossings(spot: Box) -> int:
            return sum(
                spot.left - gap < x < spot.right + gap and spot.top <= y <= spot.bottom for x, y in points
            )

        canvas.text(code, min(spots, key=crossings), 28, colours.text)

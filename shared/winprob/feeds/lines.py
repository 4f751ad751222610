"""A betting line, checked against the moneyline."""

from typing import NamedTuple

from msgspec.structs import replace

from winprob.game.details import MAX_SPREAD, MAX_TOTAL, MIN_TOTAL, Details

# Closer to even than this, books really do differ on who is favoured.
CLEAR_FAVOURITE = 0.55
CLEAR_SPREAD = 2


class Line(NamedTuple):
    """The fields of `Details` that bookmakers supply."""

    home_spread: float | None = None
    p_pregame: float | None = None
    total: float | None = None

    def on(self, details: Details) -> Details:
        return replace(details, **self._asdict())


def line_of(home_spread: float | None, p_home: float | None, total: float | None = None) -> Line:
    """A spread that contradicts the moneyline's `p_home` has the wrong sign. A missing one stays missing."""
    total = total if total is not None and MIN_TOTAL <= total <= MAX_TOTAL else None
    if home_spread is None or not abs(home_spread) <= MAX_SPREAD:
        return Line(None, round(p_home, 4) if p_home and 0.001 < p_home < 0.999 else None, total)
    return Line(-home_spread if disagree(home_spread, p_home) else home_spread, None, total)


def disagree(home_spread: float, p_home: float | None) -> bool:
    """Whether a spread and a probability clearly favour different sides."""
    if p_home is None or max(p_home, 1 - p_home) < CLEAR_FAVOURITE or abs(home_spread) < CLEAR_SPREAD:
        return False
    return (home_spread > 0) == (p_home > 0.5)

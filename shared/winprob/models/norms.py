"""What is usual in a league's games. `winprob fit` measures it, and a fitted file keeps it."""

from typing import Annotated, Final

from msgspec import Meta, Struct

MOVE_SIZES: Final = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
STRETCH_MINUTES: Final = 6

Positive = Annotated[float, Meta(gt=0, le=100)]
Shares = Annotated[
    tuple[Annotated[float, Meta(gt=0, le=1)], ...],
    Meta(min_length=len(MOVE_SIZES), max_length=len(MOVE_SIZES)),
]


class Norms(Struct, frozen=True):
    """The defaults are the NBA's, with even teams where there is no line."""

    sigma: Positive = 2.0  # The margin's standard deviation about the spread, per square root of a minute.
    home_edge: Annotated[float, Meta(ge=-50, le=50)] = 0.0  # In points, when nothing is known of the teams.
    spread_sd: Annotated[float, Meta(ge=0, le=100)] = 0.0  # How far the true spread then is from that.
    average_swing: Positive = 0.0231  # From one possession, over the plays of the latest season.
    # The shares of games with a move of at least each of MOVE_SIZES: on one play, and in STRETCH_MINUTES.
    swing_shares: Shares = (0.36, 0.14, 0.062, 0.027, 0.015, 0.0098, 0.0066, 0.0034, 0.0014)
    stretch_shares: Shares = (0.99, 0.87, 0.67, 0.45, 0.24, 0.1, 0.036, 0.0066, 0.00016)


NBA_NORMS: Final = Norms()

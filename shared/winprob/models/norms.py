"""What is usual in a league's games. `winprob fit` measures it, and a fitted file keeps it."""

from typing import Annotated, Final

from msgspec import Meta, Struct

Positive = Annotated[float, Meta(gt=0, le=100)]


class Norms(Struct, frozen=True):
    """The defaults are the NBA's, with even teams where there is no line."""

    sigma: Positive = 2.0  # The margin's standard deviation about the spread, per square root of a minute.
    home_edge: Annotated[float, Meta(ge=-50, le=50)] = 0.0  # In points, when nothing is known of the teams.
    spread_sd: Annotated[float, Meta(ge=0, le=100)] = 0.0  # How far the true spread then is from that.
    average_swing: Positive = 0.0231  # From one possession, over the plays of the latest season.


NBA_NORMS: Final = Norms()

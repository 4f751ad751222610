"""One forecast from someone else."""

from typing import Annotated

from msgspec import Meta, Struct

from winprob.game.details import Probability
from winprob.game.plays import MAX_PERIOD, Clock, Name

MAX_POINTS = 20_000

Moment = Annotated[float, Meta(ge=-1e15, le=1e15)]


class Point(Struct, frozen=True, omit_defaults=True, gc=False):
    """In one of our games it is placed by period and clock; in a series of its own, by `sequence`."""

    play_id: Name
    p_home: Probability
    period: Annotated[int, Meta(ge=0, le=MAX_PERIOD)] = 0  # 0 in a series that has no periods.
    clock: Clock = 0
    time: Moment | None = None
    sequence: Moment | None = None
    revision: Moment | None = None

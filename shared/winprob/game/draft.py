"""A state while one play is being applied to it."""

from msgspec import Struct


class Draft(Struct, gc=False):
    """`State`'s fields, in order, but writable: a copy in and out costs less than a single `_replace`."""

    period: int
    clock: float
    home_score: int
    away_score: int
    phase: int
    ball: int
    shooter: int
    free_throws: int
    keeps_ball: bool
    off_free_throw: bool
    home_technicals: int
    away_technicals: int
    home_fouls: int
    away_fouls: int
    home_fouls_to_give: int
    away_fouls_to_give: int
    tip_winner: int
    gained: int
    one_and_one: bool
    unsure_foul: bool
    home_timeouts: int
    away_timeouts: int
    exact_clock: bool
    home_counted: int
    away_counted: int
    home_doubt: int
    away_doubt: int
    scorer: int
    dead_ball: bool
    horn_clock: float

"""What can happen next in a game, and the state that each outcome would leave.

The outcomes are plays, and the state machine takes them as it would the real ones. So a what-if is the
very number that airs if its outcome comes with no time off the clock.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from winprob.game.machine import advance, replay
from winprob.game.plays import ENDS, Foul, Kind, Play, Side
from winprob.game.rules import Rules
from winprob.game.state import BREAK, FINAL, FREE_THROWS, JUMP_BALL, REBOUND, SIDES, State
from winprob.models.interstitial import TIP_S

_OTHER: dict[Side, Side] = {"home": "away", "away": "home"}
_BASKETS = {"makes a three": 3, "makes a two": 2}
# By the number of free throws to come: each outcome, and the points of each shot in it.
_TRIPS: dict[int, dict[str, tuple[int, ...]]] = {
    1: {"makes the free throw": (1,), "misses the free throw": (0,)},
    2: {"makes both": (1, 1), "misses both": (0, 0)},
    3: {"makes all three": (1, 1, 1), "misses all three": (0, 0, 0)},
}
_ONE_AND_ONE = {"makes both": (1, 1), "makes one": (1, 0), "misses the first": (0,)}


class WhatIf(Struct, frozen=True, gc=False):
    """The home side's probability if `team` does as `outcome` says."""

    outcome: str
    p_home: float
    team: Side


class Next(NamedTuple):
    outcome: str
    team: Side
    state: State


def next_states(state: State, rules: Rules, *, from_scoreboard: bool = False) -> list[Next]:
    """The outcomes of the next event, best for its team first. There are none once the game is decided.

    Args:
        state: The game now. After a period's horn, the next event is the first of the period to come.
        rules: The league's.
        from_scoreboard: Whether the outcome will come as a reading, which shows less than a play does.

    Example:
        >>> from winprob.game.leagues import NBA
        >>> from winprob.game.state import HOME
        >>> fouled = State(period=4, clock=9, phase=FREE_THROWS, ball=HOME, shooter=HOME, free_throws=2)
        >>> [(one.outcome, one.state.home_score) for one in next_states(fouled, NBA)]
        [('makes both', 2), ('misses both', 0)]
    """
    has_technicals = state.home_technicals or state.away_technicals
    if (state.phase == BREAK or not state.clock) and state.phase != FREE_THROWS and not has_technicals:
        state = _after_the_horn(state, rules, from_scoreboard)
    if state.phase == FINAL:
        return []
    choices = _readings(state) if from_scoreboard else _plays(state, rules)
    return [Next(outcome, team, replay(plays, state, rules)[-1]) for outcome, team, plays in choices]


def is_scoreboard(plays: Sequence[Play]) -> bool:
    """Whether the latest of a game's plays are readings."""
    return next((play.kind == "score" for play in reversed(plays) if play.kind not in ENDS), False)


_Choices = list[tuple[str, Side, list[Play]]]


def _after_the_horn(state: State, rules: Rules, from_scoreboard: bool) -> State:
    state = advance(state, Play("", state.period, 0.0, "period_end"), rules)
    if state.phase == FINAL:
        return state
    period = state.period + 1
    kind: Kind = "score" if from_scoreboard else "period_start"
    return advance(state, Play("", period, rules.period_length(period), kind), rules)


def _plays(state: State, rules: Rules) -> _Choices:
    def play(kind: Kind, team: Side, points: int = 0, foul: Foul | None = None) -> Play:
        return Play("", state.period, state.clock, kind, team, points, foul=foul)

    if technicals := state.home_technicals or state.away_technicals:
        team: Side = "home" if state.home_technicals else "away"
        return [
            (
                outcome,
                team,
                [play("free_throw", team, points, "technical") for points in shots],
            )
            for outcome, shots in _TRIPS[technicals].items()
        ]
    if shooter := SIDES[state.shooter]:
        if state.phase == REBOUND:
            return [
                ("gets the rebound", shooter, [play("rebound", shooter)]),
                ("loses the rebound", shooter, [play("rebound", _OTHER[shooter])]),
            ]
        trip = _ONE_AND_ONE if state.one_and_one else _TRIPS[state.free_throws]
        return [
            (outcome, shooter, [play("free_throw", shooter, points) for points in shots])
            for outcome, shots in trip.items()
        ]
    if state.phase == JUMP_BALL:
        return [
            ("wins the jump ball", "home", [play("jump_ball", "home")]),
            ("loses the jump ball", "home", [play("jump_ball", "away")]),
        ]
    is_too_late = state.exact_clock and state.clock < TIP_S
    baskets = {"tips it in": 2} if is_too_late else _BASKETS
    if (ball := SIDES[state.ball]) is None:
        return [(outcome, team, [play("shot", team, points)]) for outcome, team, points in _either(baskets)]
    return [
        *((outcome, ball, [play("shot", ball, points)]) for outcome, points in baskets.items()),
        ("is stopped", ball, [play("shot", ball), play("rebound", _OTHER[ball])]),
    ]


def _readings(state: State) -> _Choices:
    def reading(team: Side, points: int, ball: Side | None) -> list[Play]:
        return [Play("", state.period, state.clock, "score", team, points, ball=ball)]

    if (ball := SIDES[state.ball]) is None:  # This board does not show the ball, and will not afterwards.
        return [(outcome, team, reading(team, points, None)) for outcome, team, points in _either(_BASKETS)]
    outcomes = {**_BASKETS, "is stopped": 0}
    return [(outcome, ball, reading(ball, points, _OTHER[ball])) for outcome, points in outcomes.items()]


def _either(baskets: dict[str, int]) -> list[tuple[str, Side, int]]:
    """Where nobody is known to have the ball, the outcomes name the side, so that no two are alike."""
    return [(f"{team} {outcome}", team, points) for team in _OTHER for outcome, points in baskets.items()]

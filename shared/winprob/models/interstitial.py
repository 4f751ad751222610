"""States between possessions, each as a weighted average of the pure states that can follow it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import comb
from typing import Annotated, Any, Final, NamedTuple

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType

from winprob.game.rules import Rules
from winprob.game.state import (
    AFTER_TWO,
    AWAY,
    BREAK,
    FREE_THROWS,
    HOME,
    INBOUND,
    PHASES,
    REBOUND,
    SIDE_OUT,
    State,
)
from winprob.models.states import COLUMNS, Floats, Ints, Mask, Possessions, States

Rate = Annotated[float, Meta(gt=0, lt=1)]

# Beside the values of `State.gained`: a miss is in the air, and this side is going to get it.
COMING_TO_DEFENCE: Final = AFTER_TWO + 1
COMING_TO_OFFENCE: Final = AFTER_TWO + 2
CLOSING_S: Final = 40.0


class Rates(Struct, frozen=True):
    """The defaults are those that Mike Beuoy published in 2015."""

    free_throw: Rate = 0.756
    offensive_rebound: Rate = 0.305
    free_throw_offensive_rebound: Rate = 0.134
    # The rates at the game's last horn, when the shooters are behind and when they are not.
    closing: "tuple[Rates, Rates] | None" = None
    # The share of fouls that were on a shot, where a feed does not say. Unset if the fitted games all said.
    shooting_foul: Rate | UnsetType = UNSET
    # How often the arrow, as far as the plays show it, names the side that starts the next period.
    arrow_right: Rate | UnsetType = UNSET

    def at_horn(self, behind: bool) -> "Rates":
        return self.closing[not behind] if self.closing else self


def closing_share(period: Any, clock: Any, rules: Rules) -> Any:
    """How far the closing rates have taken over, for numbers or arrays: half way with 40 seconds left."""
    return (period >= rules.periods) * CLOSING_S / (CLOSING_S + clock)


class Outcome(NamedTuple):
    points: int  # Added to the home side's margin.
    ball: int
    gained: int = INBOUND
    next_period: bool = False


def outcomes(state: State, rates: Rates, rules: Rules) -> dict[Outcome, float]:
    """The pure states that can follow `state`, with their probabilities."""
    weights: dict[Outcome, float] = defaultdict(float)
    for home_made, home_weight in _made(state.home_technicals, rates):
        for away_made, away_weight in _made(state.away_technicals, rates):
            for outcome, weight in _after_phase(state, rates, rules):
                points = outcome.points + home_made - away_made
                weights[outcome._replace(points=points)] += home_weight * away_weight * weight
    return weights


def _made(shots: int, rates: Rates) -> Iterator[tuple[int, float]]:
    for made in range(shots + 1):
        yield made, comb(shots, made) * rates.free_throw**made * (1 - rates.free_throw) ** (shots - made)


def _after_phase(state: State, rates: Rates, rules: Rules) -> Iterator[tuple[Outcome, float]]:
    shooter = state.shooter
    if state.unsure_foul and rates.shooting_foul:
        common = state._replace(unsure_foul=False)
        shots = 1 if state.phase == REBOUND else 2  # The rebound is off what may be the first of two.
        on_a_shot = State(phase=FREE_THROWS, shooter=shooter or state.ball, free_throws=shots)
        for case, share in (common, 1 - rates.shooting_foul), (on_a_shot, rates.shooting_foul):
            for outcome, weight in _after_phase(case, rates, rules):
                yield outcome, weight * share
    elif state.phase == FREE_THROWS and shooter and state.one_and_one:
        for outcome, weight in _after_phase(state._replace(one_and_one=False, free_throws=1), rates, rules):
            yield outcome._replace(points=outcome.points + shooter), weight * rates.free_throw
        for ball, gained, share in _rebound(shooter, rates.free_throw_offensive_rebound):
            yield Outcome(0, ball, gained), (1 - rates.free_throw) * share
    elif state.phase == FREE_THROWS and shooter and state.keeps_ball:
        for made, weight in _made(state.free_throws, rates):
            yield Outcome(shooter * made, shooter, SIDE_OUT), weight
    elif state.phase == FREE_THROWS and shooter and state.free_throws:
        for made, weight in _made(state.free_throws - 1, rates):
            yield Outcome(shooter * (made + 1), -shooter), weight * rates.free_throw
            for ball, gained, share in _rebound(shooter, rates.free_throw_offensive_rebound):
                yield Outcome(shooter * made, ball, gained), weight * (1 - rates.free_throw) * share
    elif state.phase == REBOUND and shooter:
        rate = rates.free_throw_offensive_rebound if state.off_free_throw else rates.offensive_rebound
        for ball, gained, share in _rebound(shooter, rate):
            yield Outcome(0, ball, gained), share
    elif state.phase == BREAK:
        plays_on = state.period < rules.periods or state.home_score == state.away_score
        for ball, share in _either(rules.starter(state.period + 1, state.tip_winner), rates.arrow_right or 1):
            yield Outcome(0, ball, next_period=plays_on), share
    else:
        for ball, share in _either(state.ball):
            yield Outcome(0, ball, state.gained if state.ball else INBOUND), share


def _rebound(shooter: int, offensive_rate: float) -> list[tuple[int, int, float]]:
    return [(shooter, COMING_TO_OFFENCE, offensive_rate), (-shooter, COMING_TO_DEFENCE, 1 - offensive_rate)]


def _either(ball: int, sure: float = 1.0) -> list[tuple[int, float]]:
    if not ball:
        return [(HOME, 0.5), (AWAY, 0.5)]
    return [(ball, sure)] if sure == 1 else [(ball, sure), (-ball, 1 - sure)]


# The fields that `outcomes` reads, with the range in which they make a difference. They are the
# digits of one number, the situation, whose last digit says who is ahead.
_DIGITS: Final = {
    "period": (1, 5),
    "phase": (0, len(PHASES) - 1),
    "ball": (AWAY, HOME),
    "shooter": (AWAY, HOME),
    "free_throws": (0, 3),
    "keeps_ball": (0, 1),
    "off_free_throw": (0, 1),
    "home_technicals": (0, 3),
    "away_technicals": (0, 3),
    "tip_winner": (AWAY, HOME),
    "gained": (INBOUND, AFTER_TWO),
    "one_and_one": (0, 1),
    "unsure_foul": (0, 1),
}
_FIELDS: Final = np.array([COLUMNS[name] for name in _DIGITS])
_LOWEST, _HIGHEST = np.array(list(_DIGITS.values()), dtype=np.float64).T.copy()
_BASES: Final = (*(high - low + 1 for low, high in _DIGITS.values()), 3)
_PLACES: Final = np.cumprod(_BASES[:0:-1])[::-1].astype(np.float64)
_ZERO: Final = float(_LOWEST @ _PLACES) + AWAY


class Expansion:
    """`outcomes` for arrays. Each situation is worked out when it is first met, then looked up."""

    def __init__(self, rates: Rates, rules: Rules) -> None:
        self._rates, self._rules = rates, rules
        self._counts = np.zeros(np.prod(_BASES), np.int8)
        self._ends = np.zeros(np.prod(_BASES), np.int32)
        self._outcomes = np.empty((len(Outcome._fields) + 2, 0))

    def __call__(self, states: States) -> tuple[Ints, Floats, Possessions]:
        """The pure states, after the row of `states` that each belongs to and its weight there."""
        margin = states.margin
        digits = np.minimum(states.values.take(_FIELDS, axis=1), _HIGHEST)
        situations = (digits.dot(_PLACES) - _ZERO + np.sign(margin)).astype(np.intp)
        counts = self._counts[situations]
        if np.count_nonzero(counts) < len(counts):
            for situation in set(situations[counts == 0].tolist()):
                self._learn(situation)
            counts = self._counts[situations]

        owner = np.arange(len(counts)).repeat(counts)
        rows = (self._ends[situations] - counts.cumsum())[owner] + np.arange(len(owner))
        points, ball, gained, next_period, weight, closing = self._outcomes.take(rows, axis=1)
        source = States(states.values.take(owner, axis=0).astype(np.float64, copy=False))
        period, clock = source.period, source.clock
        if np.count_nonzero(closing):
            weight = weight + closing * closing_share(period, clock, self._rules)
        if np.count_nonzero(next_period):
            _open_next_period(source, next_period > 0, self._rules)
        prior = source.home_spread, source.spread_sd
        pure = Possessions(period, clock, margin[owner] + points, ball, *prior, gained, source)
        return owner, weight, pure

    def _learn(self, situation: int) -> None:
        *digits, ahead = np.unravel_index(situation, _BASES)
        fields = {name: int(digit) + _DIGITS[name][0] for name, digit in zip(_DIGITS, digits, strict=True)}
        state = State(home_score=int(ahead), away_score=1, **fields)  # type: ignore[arg-type]
        behind = (state.away_score - state.home_score) * state.shooter > 0
        usual = outcomes(state, self._rates, self._rules)
        closing = outcomes(state, self._rates.at_horn(behind), self._rules)
        found = [(*outcome, weight, closing[outcome] - weight) for outcome, weight in usual.items()]
        self._outcomes = np.hstack([self._outcomes, np.transpose(found)])
        self._ends[situation] = self._outcomes.shape[1]
        self._counts[situation] = len(found)


def _open_next_period(states: States, rows: Mask, rules: Rules) -> None:
    states.period[rows] += 1
    for period in map(int, set(states.period[rows].tolist())):
        opening = rows & (states.period == period)
        states.clock[opening] = length = rules.period_length(period)
        if not rules.carries_fouls_into(period):
            to_give = rules.fouls_left_to_give(0, period, length)
            states.home_fouls[opening] = states.away_fouls[opening] = 0
            states.home_fouls_to_give[opening] = states.away_fouls_to_give[opening] = to_give


@cache
def expansion(rates: Rates, rules: Rules) -> Expansion:
    return Expansion(rates, rules)

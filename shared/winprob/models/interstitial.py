"""States between possessions, each as a weighted average of the pure states that can follow it."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from math import comb
from typing import Annotated, Any, Final, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from winprob.game.rules import Rules
from winprob.game.state import (
    AFTER_TWO,
    AWAY,
    BREAK,
    FREE_THROWS,
    HOME,
    INBOUND,
    OFFENSIVE_REBOUND,
    REBOUND,
    SIDE_OUT,
    State,
)

Rate = Annotated[float, Meta(gt=0, lt=1)]

# Beside the values of `State.gained`: a miss is in the air, and this side is going to get it.
COMING_TO_DEFENCE: Final = AFTER_TWO + 1
COMING_TO_OFFENCE: Final = AFTER_TWO + 2
CLOSING_S: Final = 40.0
LAST_SECONDS_S: Final = 5.0  # With no more left, a side that needs a basket misses its last free throw.
NEEDS_A_BASKET: Final = (2, 3)  # The deficits at which it does.
TIP_S: Final = 0.3  # With less left there is no time to catch and shoot.
# Judged, since too few have been tried to fit: a tip from a pass in the front court, and from the far end.
TIP_IN, LONG_TIP_IN = 0.03, 0.001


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
    # How often a free throw that should be missed goes in, and how often the shooters get its rebound.
    deliberate: tuple[Rate, Rate] | UnsetType = UNSET

    def at_horn(self, behind: bool) -> "Rates":
        return self.closing[not behind] if self.closing else self


def closing_share(period: Any, clock: Any, rules: Rules) -> Any:
    """How far the closing rates have taken over, for numbers or arrays: half way with 40 seconds left."""
    return (period >= rules.periods) * CLOSING_S / (CLOSING_S + clock)


class Then(IntEnum):
    PLAY_ON = 0
    NEXT_PERIOD = 1
    HORN = 2  # The game is over, unless it is level.


class Outcome(NamedTuple):
    points: int  # Added to the home side's margin.
    ball: int
    gained: int = INBOUND
    then: int = Then.PLAY_ON


def outcomes(
    state: State, rates: Rates, rules: Rules, shooter_rate: float | None = None
) -> dict[Outcome, float]:
    """The pure states that can follow `state`, with their probabilities.

    `shooter_rate` is that of the player who is fouled, where it is known.
    """
    own = rates if shooter_rate is None else replace(rates, free_throw=shooter_rate)
    weights: dict[Outcome, float] = defaultdict(float)
    for home_made, home_weight in _made(state.home_technicals, rates):
        for away_made, away_weight in _made(state.away_technicals, rates):
            for outcome, weight in _after_phase(state, own, rules):
                points = outcome.points + home_made - away_made
                weights[outcome._replace(points=points)] += home_weight * away_weight * weight
    is_too_late = state.exact_clock and state.clock < TIP_S and state.period >= rules.periods
    return _to_the_horn(weights, state, rules) if is_too_late and state.phase < BREAK else weights


def _to_the_horn(before: dict[Outcome, float], state: State, rules: Rules) -> dict[Outcome, float]:
    """Only a tip can still count, and at 0:00 not even that."""
    weights: dict[Outcome, float] = defaultdict(float)
    for (points, ball, gained, _), weight in before.items():
        can_advance = rules.advance_s and state.timeouts[ball == AWAY] and gained != COMING_TO_DEFENCE
        is_near = can_advance or gained in (SIDE_OUT, OFFENSIVE_REBOUND, COMING_TO_OFFENCE)
        tip = (TIP_IN if is_near else LONG_TIP_IN) * (state.clock > 0)
        for scored, share in (2 * ball, tip), (0, 1 - tip):
            for starter, turn in _either(rules.starter(state.period + 1, state.tip_winner)):
                weights[Outcome(points + scored, starter, then=Then.HORN)] += weight * share * turn
    return weights


def _made(shots: int, rates: Rates) -> Iterator[tuple[int, float]]:
    for made in range(shots + 1):
        yield made, comb(shots, made) * rates.free_throw**made * (1 - rates.free_throw) ** (shots - made)


def _after_phase(state: State, rates: Rates, rules: Rules) -> Iterator[tuple[Outcome, float]]:
    shooter = state.shooter
    if state.unsure_foul and rates.shooting_foul:
        common = state._replace(unsure_foul=False)
        shots = 1 if state.phase == REBOUND else 2  # The rebound is off what may be the first of two.
        on_a_shot = common._replace(
            phase=FREE_THROWS, shooter=shooter or state.ball, free_throws=shots, one_and_one=False
        )
        for case, share in (common, 1 - rates.shooting_foul), (on_a_shot, rates.shooting_foul):
            for outcome, weight in _after_phase(case, rates, rules):
                yield outcome, weight * share
    elif state.phase == FREE_THROWS and shooter and state.one_and_one:
        for outcome, weight in _last_free_throw(state, 1, rates, rules):
            yield outcome, weight * rates.free_throw
        for ball, gained, share in _rebound(shooter, rates.free_throw_offensive_rebound):
            yield Outcome(0, ball, gained), (1 - rates.free_throw) * share
    elif state.phase == FREE_THROWS and shooter and state.keeps_ball:
        for made, weight in _made(state.free_throws, rates):
            yield Outcome(shooter * made, shooter, SIDE_OUT), weight
    elif state.phase == FREE_THROWS and shooter and state.free_throws:
        for made, weight in _made(state.free_throws - 1, rates):
            for outcome, share in _last_free_throw(state, made, rates, rules):
                yield outcome, weight * share
    elif state.phase == REBOUND and shooter:
        rate = (
            _last_shot_rates(state, 0, rates, rules)[1] if state.off_free_throw else rates.offensive_rebound
        )
        for ball, gained, share in _rebound(shooter, rate):
            yield Outcome(0, ball, gained), share
    elif state.phase == BREAK:
        plays_on = state.period < rules.periods or state.home_score == state.away_score
        for ball, share in _either(rules.starter(state.period + 1, state.tip_winner), rates.arrow_right or 1):
            yield Outcome(0, ball, then=Then.NEXT_PERIOD if plays_on else Then.PLAY_ON), share
    else:
        for ball, share in _either(state.ball):
            yield Outcome(0, ball, state.gained if state.ball else INBOUND), share


def _last_free_throw(state: State, made: int, rates: Rates, rules: Rules) -> Iterator[tuple[Outcome, float]]:
    """After `made` of the trip's earlier ones."""
    shooter, (goes_in, rebounded) = state.shooter, _last_shot_rates(state, made, rates, rules)
    yield Outcome(shooter * (made + 1), -shooter), goes_in
    for ball, gained, share in _rebound(shooter, rebounded):
        yield Outcome(shooter * made, ball, gained), (1 - goes_in) * share


def _last_shot_rates(state: State, made: int, rates: Rates, rules: Rules) -> tuple[float, float]:
    behind = (state.away_score - state.home_score) * state.shooter - made
    if rates.deliberate and should_miss(behind, state.period, state.clock, rules):
        return rates.deliberate
    return rates.free_throw, rates.free_throw_offensive_rebound


def should_miss(behind: Any, period: Any, clock: Any, rules: Rules) -> Any:
    """Whether only a rebound off its last free throw can save a side. For numbers or arrays."""
    least, most = NEEDS_A_BASKET
    return (behind >= least) & (behind <= most) & (period >= rules.periods) & (clock <= LAST_SECONDS_S)


def _rebound(shooter: int, offensive_rate: float) -> list[tuple[int, int, float]]:
    return [(shooter, COMING_TO_OFFENCE, offensive_rate), (-shooter, COMING_TO_DEFENCE, 1 - offensive_rate)]


def _either(ball: int, sure: float = 1.0) -> list[tuple[int, float]]:
    if not ball:
        return [(HOME, 0.5), (AWAY, 0.5)]
    return [(ball, sure)] if sure == 1 else [(ball, sure), (-ball, 1 - sure)]

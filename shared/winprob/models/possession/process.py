"""How a game unfolds: how each chance with the ball ends, and how long it takes.

A chance lasts from gaining the ball, or a fresh shot clock, to the next shot, turnover or foul.
Two small networks learn the tactics, such as late fouls, threes when down three and the last
shot. An error of 0.01 points a chance would add up to two points a game, so who is scoring
more, given the spread and the lead, is left to a short linear formula: the drift.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Final, NamedTuple, Self

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from winprob.game.rules import Rules
from winprob.game.state import AFTER_TWO
from winprob.models.interstitial import Rates, closing_share
from winprob.models.possession.network import Layers, Singles, predict
from winprob.models.states import Floats, Ints, Mask

LIVE_STARTS: Final = AFTER_TWO + 1  # The values of `State.gained`.
INBOUND_S: Final = 5
MANY_TIMEOUTS: Final = 2
MANY_TO_GIVE: Final = 4  # More fouls to give than this change nobody's tactics.
LONGEST_REBOUND_S: Final = 6
REBOUND_STAGES_S: Final = np.array([1, 2, 3, 4, 5, 9, 21, 61])
TIMEOUT_CLOCKS_S: Final = np.array([0, 10, 30, 60, 120])
ENDGAME_S: Final = 360  # Before this, and before the last period, tactics ignore the score.
TACTICAL_MARGIN: Final = 16


class Ending(IntEnum):
    TWO = 0
    THREE = 1
    AND_ONE = 2  # The side that has just been scored on fouled the scorer, so it never has its chance.
    MISS = 3
    TURNOVER = 4
    STEAL = 5
    FOUL = 6  # Not on a shot, so two free throws only in the bonus.
    FOULED_ON_TWO = 7
    FOULED_ON_THREE = 8
    HORN = 9
    TIMEOUT = 10  # One that advances the ball.


class Chances(NamedTuple):
    """The starts of some chances, as the side with the ball sees them."""

    period: Ints
    clock: Ints
    lead: Ints
    gained: Ints
    to_give: Ints  # The defence's fouls to give, and then those that cost only a one-and-one.
    edge: Floats  # The points by which the side was favoured.
    seasons_ago: Floats
    timeouts: Ints  # Its own, up to MANY_TIMEOUTS, while one would advance the ball. Otherwise 0.

    def take(self, rows: Ints | slice | Mask) -> "Chances":
        return Chances._make(column[rows] for column in self)


def longest_s(rules: Rules) -> int:
    """The clock runs through an inbound, so a chance can outlast the shot clock."""
    return rules.shot_clock_s + INBOUND_S


_CLOCK_RAMPS: Final = np.array([1, 2, 3, 5, 8, 12, 17, 24, 29, 36, 45, 60, 90, 120, 180, 360, 720], "f4")
_LEAD_STEPS: Final = np.array([-15, -12, -9, *range(-7, 8), 9, 11, 14], "f4") - 0.5
_LEAD_STEPS_CENTRE: Final = (_LEAD_STEPS < 0).astype("f4")


def _one_hot(values: Ints, count: int) -> Mask:
    hot: Mask = values[:, None] == np.arange(count)
    return hot


def _situation(at: Chances, rules: Rules, *more: Mask) -> Singles:
    last_period = at.period >= rules.periods
    urgency = last_period * np.clip(2 - 2 * at.clock / ENDGAME_S, 0, 1)
    columns = [
        np.maximum(1 - at.clock[:, None] / _CLOCK_RAMPS, 0) * 2,
        ((at.lead[:, None] > _LEAD_STEPS) - _LEAD_STEPS_CENTRE) * urgency[:, None],
        np.column_stack([last_period, urgency, at.period == 1, at.seasons_ago / 5]),
        _one_hot(at.gained, LIVE_STARTS),
        *more,
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def ending_inputs(at: Chances, rules: Rules) -> tuple[Singles, Mask]:
    allowed = np.ones((len(at.clock), len(Ending)), bool)
    allowed[:, Ending.AND_ONE] = at.gained == AFTER_TWO
    allowed[:, Ending.HORN] = at.clock <= longest_s(rules)
    more = [_one_hot(np.clip(at.to_give - rules.one_and_ones, 0, MANY_TO_GIVE), MANY_TO_GIVE + 1)]
    allowed[:, Ending.TIMEOUT] = at.timeouts > 0
    more.append(at.timeouts[:, None] > np.arange(MANY_TIMEOUTS))
    if rules.one_and_ones:  # Last, so that a league without them can borrow the other weights.
        more.append(is_one_and_one(at.to_give, rules)[:, None])
    return _situation(at, rules, *more), allowed


def is_one_and_one(to_give: Ints, rules: Rules) -> Mask:
    return (to_give > 0) & (to_give <= rules.one_and_ones)


def duration_inputs(at: Chances, ending: Ints, rules: Rules) -> tuple[Singles, Mask]:
    allowed = np.arange(longest_s(rules) + 1) <= at.clock[:, None]
    return _situation(at, rules, _one_hot(ending, len(Ending))), allowed


# As shares of regulation time.
_LEAD_KNOTS: Final = np.array([0, 6, 12, 18, 21, 23, 24]) / 24
_EDGE_KNOTS: Final = np.linspace(0, 1, 5)
# Which of the drift's four effects each term belongs to.
DRIFT_EFFECTS: Final = np.arange(4).repeat([len(_EDGE_KNOTS), 1, len(_LEAD_KNOTS) - 1, len(_LEAD_KNOTS) - 1])


def _hats(values: Floats, knots: Floats) -> Floats:
    return np.column_stack([np.interp(values, knots, row) for row in np.eye(len(knots))])


def _closeness(at: Chances, left: Floats) -> Floats:
    """Roughly what a point matters, from 1 in a level game to 0 in a decided one."""
    close: Floats = np.exp(-(at.lead**2) / (2 * (16 + 150 * left)))
    return close


def drift_terms(at: Chances, rules: Rules) -> Floats:
    """Each term changes sign with the side, and its weight varies through the game."""
    left = rules.seconds_left(at.period, at.clock) / rules.regulation_s
    played = 1 - left
    by_time = _hats(played, _LEAD_KNOTS)[:, :-1]  # At the very end a lead is all tactics.
    by_edge = _hats(played, _EDGE_KNOTS) * at.edge[:, None] / 10
    return np.hstack(
        [
            by_edge,
            # The better side eases off in a decided game.
            (at.edge / 10 * (1 - _closeness(at, left)))[:, None],
            by_time * np.tanh(at.lead / 25)[:, None] * 2.5,
            by_time * np.tanh(at.lead / 4)[:, None] / 2,
        ]
    )


# What having the ball is worth in points, by `State.gained`. Rough figures do: they only set the
# direction in which the drift leans on the endings.
BALL_WORTH: Final = np.array([0.53, 0.58, 0.75, 0.62, 0.55, 0.47])


def ending_worth(rates: Rates, at: Chances, rules: Rules) -> Floats:
    """The points expected from each ending, plus the worth of the ball afterwards."""
    usual, behind, otherwise = (np.array(astuple(r)[:3]) for r in (rates, *map(rates.at_horn, (True, False))))
    change = np.where(at.lead[:, None] < 0, behind, otherwise) - usual
    made, rebounded, tipped = (usual + closing_share(at.period, at.clock, rules)[:, None] * change).T
    inbound, defensive, steal, offensive, side_out, after_two = BALL_WORTH
    last_shot = made * (1 - inbound) + (1 - made) * (tipped * offensive - (1 - tipped) * defensive)
    worth = np.zeros((len(made), len(Ending)))
    worth[:, Ending.TWO] = 2 - after_two
    worth[:, Ending.THREE] = 3 - inbound
    worth[:, Ending.AND_ONE] = -last_shot
    worth[:, Ending.MISS] = rebounded * offensive - (1 - rebounded) * defensive
    worth[:, Ending.TURNOVER] = -inbound
    worth[:, Ending.STEAL] = -steal
    worth[:, Ending.TIMEOUT] = side_out
    one_and_one = last_shot + made * (inbound + last_shot)  # A make earns a shot in place of the inbound.
    worth[:, Ending.FOUL] = np.select(
        [at.to_give == 0, is_one_and_one(at.to_give, rules)], [made + last_shot, one_and_one], side_out
    )
    worth[:, Ending.FOULED_ON_TWO] = made + last_shot
    worth[:, Ending.FOULED_ON_THREE] = 2 * made + last_shot
    return worth


@dataclass(frozen=True)
class Process:
    rules: Rules
    rates: Rates
    ending_layers: Layers
    duration_layers: Layers
    drift: Floats
    rebound_seconds: Floats  # Their distribution, by [stage, offensive].
    timeout_shares: Floats  # How many a side usually has left, by [each of TIMEOUT_CLOCKS_S, count].

    def tactics(self, at: Chances) -> Floats:
        """The probability of each ending, before the drift."""
        inputs, allowed = ending_inputs(at, self.rules)
        allowed[:, Ending.TIMEOUT] &= self.timeout_shares[:, 1:].any()
        return predict(self.ending_layers, inputs, allowed)

    def lean(self, at: Chances) -> Floats:
        """What the drift adds to an ending's log odds for each point that the ending is worth."""
        return drift_terms(at, self.rules) @ self.drift

    def endings(self, at: Chances) -> Floats:
        odds = self.tactics(at) * np.exp(self.lean(at)[:, None] * ending_worth(self.rates, at, self.rules))
        p: Floats = odds / odds.sum(axis=1, keepdims=True)
        return p

    def durations(self, at: Chances, ending: Ints) -> Floats:
        """The probability that a chance with this ending takes 0, 1, 2... seconds."""
        return predict(self.duration_layers, *duration_inputs(at, ending, self.rules))

    def usual_timeouts(self, clock: float) -> Floats:
        """The chance that a side has 0, 1 or more left."""
        return np.array([np.interp(clock, TIMEOUT_CLOCKS_S, shares) for shares in self.timeout_shares.T])

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            **{f"ending_{depth}": layer for depth, layer in enumerate(self.ending_layers)},
            **{f"duration_{depth}": layer for depth, layer in enumerate(self.duration_layers)},
            "drift": self.drift,
            "rebound_seconds": self.rebound_seconds,
            "timeout_shares": self.timeout_shares,
        }

    @classmethod
    def from_arrays(cls, rules: Rules, rates: Rates, arrays: dict[str, NDArray[Any]]) -> Self:
        def layers(network: str) -> Layers:
            return [arrays[name] for name in sorted(arrays) if name.startswith(network)]

        # A file from before timeouts were learned has none to call.
        shares = arrays.get(
            "timeout_shares", np.eye(1, MANY_TIMEOUTS + 1).repeat(len(TIMEOUT_CLOCKS_S), axis=0)
        )
        drift, rebound_seconds = arrays["drift"], arrays["rebound_seconds"]
        return cls(rules, rates, layers("ending_"), layers("duration_"), drift, rebound_seconds, shares)


def rebound_stage(period: Any, clock: Any, rules: Rules) -> Any:
    """Rebounds come quicker as the last horn nears. For numbers or arrays."""
    return REBOUND_STAGES_S.searchsorted(clock + (period < rules.periods) * rules.period_s, "right")

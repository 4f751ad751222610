"""What a model is, and the forecasts that every model gives through the same code."""

from typing import Final, NamedTuple, Protocol

import numpy as np

from winprob.game.state import FINAL
from winprob.models.interstitial import Rates, expansion
from winprob.models.states import Floats, Possessions, States

FLOOR: Final = 1e-6  # Nothing is certain before the final.
CHUNK: Final = 2048  # States at a time, so that the working arrays stay in the processor's cache.

# Leverage asks every model about the same typical possession.
POSSESSION_S: Final = 14.0
POSSESSION_POINTS: Final = {0: 0.52, 2: 0.34, 3: 0.14}
AVERAGE_SWING: Final = 0.0231  # Its mean over the plays of 2023-24, by the default model.

# A pure state is evaluated as it is, without the spread, and after each end of that possession.
_POINTS: Final = np.array([0.0, 0.0, *POSSESSION_POINTS])[:, None]
_SECONDS: Final = np.array([0, 0, POSSESSION_S, POSSESSION_S, POSSESSION_S])[:, None]
_BALL: Final = np.array([1.0, 1, -1, -1, -1])[:, None]
_SAME_POSSESSION: Final = np.array([1.0, 1, 0, 0, 0])[:, None]
_SPREAD: Final = np.array([1.0, 0, 1, 1, 1])[:, None]
_SHARES: Final = np.array(list(POSSESSION_POINTS.values()))[:, None]


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """A short digest of the parameters."""

    @property
    def rates(self) -> Rates: ...

    def __hash__(self) -> int: ...

    def pure(self, possessions: Possessions) -> Floats:
        """The home side's probability in each pure state, in the shape that the arrays broadcast to.

        Each value must depend on its own state alone, to the last bit, so use no matrix product.
        """


class Forecast(NamedTuple):
    p_home: Floats
    p_home_no_spread: Floats
    leverage: Floats  # The swing expected from the next possession, over that of an average one.


def p_home(model: Model, states: States) -> Floats:
    """The home side's probability in each state: exactly 0 or 1 at the final, and never before it."""
    result = np.empty(len(states))
    for start in range(0, len(states), CHUNK):
        chunk = states[start : start + CHUNK]
        owner, weight, pure = expansion(model.rates)(chunk)
        result[start : start + CHUNK] = np.bincount(owner, weight * model.pure(pure))
    return _settle(result, states)


def forecast(model: Model, states: States) -> Forecast:
    """`p_home`, with the same for even teams and the leverage."""
    result = np.empty((len(Forecast._fields), len(states)))
    for start in range(0, len(states), CHUNK):
        rows = slice(start, start + CHUNK)
        owner, weight, pure = expansion(model.rates)(states[rows])
        p = model.pure(
            Possessions(
                pure.period,
                np.maximum(pure.clock - _SECONDS, 0.0),
                pure.margin + pure.ball * _POINTS,
                pure.ball * _BALL,
                pure.home_spread * _SPREAD,
                pure.gained * _SAME_POSSESSION,
                pure.source,
            )
        )
        swings = np.abs(p[2:] - p[0]) * _SHARES
        result[0, rows] = np.bincount(owner, weight * p[0])
        result[1, rows] = np.bincount(owner, weight * p[1])
        result[2, rows] = np.bincount(owner, weight * (swings[0] + swings[1] + swings[2]))
    with_spread, without = _settle(result[:2], states)
    return Forecast(with_spread, without, result[2] * (states.phase != FINAL) / AVERAGE_SWING)


def _settle(p: Floats, states: States) -> Floats:
    p = np.minimum(np.maximum(p, FLOOR), 1 - FLOOR)
    final = states.phase == FINAL
    if np.count_nonzero(final):
        p[..., final] = (1 + np.sign(states.margin[final])) / 2
    return p

"""What a model is, and the forecasts that every model gives through the same code."""

from typing import Final, NamedTuple, Protocol

import numpy as np

from winprob.game.rules import Rules
from winprob.game.state import FINAL
from winprob.models.expansion import expansion
from winprob.models.interstitial import Rates
from winprob.models.norms import Norms
from winprob.models.states import Floats, Possessions, States

FLOOR: Final = 1e-6  # Nothing is certain before the final.
CHUNK: Final = 2048  # States at a time, so that the working arrays stay in the processor's cache.

# Leverage asks every model about the same typical possession.
SHOT_CLOCK_USED: Final = 14 / 24
POSSESSION_POINTS: Final = {0: 0.52, 2: 0.34, 3: 0.14}

# A pure state is evaluated as it is, without the spread, and after each end of that possession.
_POINTS: Final = np.array([0.0, 0.0, *POSSESSION_POINTS])[:, None]
_SHOT_CLOCKS: Final = np.array([0.0, 0, 1, 1, 1])[:, None] * SHOT_CLOCK_USED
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
    def rules(self) -> Rules:
        """Those of the one league that it serves."""

    @property
    def rates(self) -> Rates: ...

    @property
    def norms(self) -> Norms: ...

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
    """The home side's probability in each state: exactly 0 or 1 at the final, and never before it.

    A pending rebound, free throw, jump ball or break is an average over the pure states that can follow it,
    in which one side has the ball and nothing is pending (Mike Beuoy, inpredictable):

        p = Σ P(that state follows) · model.pure(that state)

    Args:
        model: From `load_model`.
        states: From `States.of`.

    Example:
        Level with four minutes left and a home free throw to come, which is made 75.6% of the time:
        0.756·Φ(1 / (2√4)) + 0.244·Φ(0).

        >>> from winprob.game.state import FREE_THROWS, HOME, State
        >>> from winprob.models import load_model
        >>> fouled = State(period=4, clock=240, phase=FREE_THROWS, ball=HOME, shooter=HOME, free_throws=1)
        >>> p_home(load_model("brownian"), States.of([fouled])).round(3).tolist()
        [0.575]
    """
    result = np.empty(len(states))
    for start in range(0, len(states), CHUNK):
        chunk = states[rows := slice(start, start + CHUNK)]
        owner, weight, pure = expansion(model.rates, model.rules)(chunk)
        result[rows] = np.bincount(owner, weight * model.pure(pure))
        result[rows] = _settle(result[rows], chunk)
    return result


def forecast(model: Model, states: States) -> Forecast:
    """`p_home`, with the same for even teams and the leverage, each as an array with a value a state.

    Leverage is the swing expected from a possession that scores 0, 2 or 3 points, over the mean swing in the
    league's plays. It is 0 at the final. In the NBA the possession takes 14 seconds, and:

        leverage = (0.52·|p₀ − p| + 0.34·|p₂ − p| + 0.14·|p₃ − p|) / 0.0223

    Example:
        Level with 74 seconds left, p is ½, and a minute from the end p₂ is Φ(1) and p₃ is Φ(1.5).

        >>> from winprob.game.state import HOME, LIVE, State
        >>> from winprob.models import load_model
        >>> level = States.of([State(period=4, clock=74, phase=LIVE, ball=HOME)])
        >>> forecast(load_model("brownian"), level).leverage.round(2).tolist()
        [7.92]
    """
    result = np.empty((len(Forecast._fields), len(states)))
    seconds = _SHOT_CLOCKS * model.rules.shot_clock_s
    for start in range(0, len(states), CHUNK):
        rows = slice(start, start + CHUNK)
        owner, weight, pure = expansion(model.rates, model.rules)(chunk := states[rows])
        p = model.pure(
            Possessions(
                pure.period,
                np.maximum(pure.clock - seconds, 0.0),
                pure.margin + pure.ball * _POINTS,
                pure.ball * _BALL,
                pure.home_spread * _SPREAD,
                pure.spread_sd * _SPREAD,
                pure.gained * _SAME_POSSESSION,
                pure.source,
            )
        )
        swings = np.abs(p[2:] - p[0]) * _SHARES
        result[0, rows] = np.bincount(owner, weight * p[0])
        result[1, rows] = np.bincount(owner, weight * p[1])
        result[2, rows] = np.bincount(owner, weight * (swings[0] + swings[1] + swings[2]))
        result[:2, rows] = _settle(result[:2, rows], chunk)
        result[2, rows] *= chunk.phase != FINAL
    return Forecast(result[0], result[1], result[2] / model.norms.average_swing)


def _settle(p: Floats, states: States) -> Floats:
    p = np.minimum(np.maximum(p, FLOOR), 1 - FLOOR)
    final = states.phase == FINAL
    if np.count_nonzero(final):
        p[..., final] = (1 + np.sign(states.margin[final])) / 2
    return p

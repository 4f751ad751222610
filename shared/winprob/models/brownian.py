"""The margin as Brownian motion with drift (Stern, 1994)."""

from typing import Final

import numpy as np
from scipy.special import ndtr

from winprob.game.rules import PERIOD_S, PERIODS, REGULATION_S
from winprob.models.interstitial import Rates
from winprob.models.states import Floats, Possessions

SIGMA: Final = 2.0  # Points per square root of a minute.
SHORTEST_S: Final = 1.0  # A clock that shows 0:00 can hide 0.9 seconds.


class Brownian:
    """p = Φ((margin − home_spread·r/48) / (σ√r)) with r minutes left and σ = 2 (Stern, 1994).

    It ignores the ball.

    Example:
        At the tip, a 7-point favourite has Φ(7 / (2√48)).

        >>> from winprob import calculate, situation
        >>> round(calculate(Brownian(), situation(home_spread=-7)).p_home, 3)
        0.693
    """

    name = "brownian"
    version = f"sigma{SIGMA:g}"
    rates = Rates()

    def pure(self, possessions: Possessions) -> Floats:
        later_periods = np.maximum(PERIODS - possessions.period, 0)
        left_s = np.maximum(later_periods * PERIOD_S + possessions.clock, SHORTEST_S)
        expected = possessions.margin - possessions.home_spread * left_s / REGULATION_S
        p: Floats = ndtr(expected / (SIGMA * np.sqrt(left_s / 60)))
        return p

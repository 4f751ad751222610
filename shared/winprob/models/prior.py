"""What is believed before tip-off, as a spread, whichever way it was given."""

from functools import lru_cache

import numpy as np

from winprob.errors import InputError
from winprob.game.details import MAX_SPREAD, Details
from winprob.game.state import State
from winprob.models.model import Model, p_home
from winprob.models.states import Floats, States

_SPREADS = np.linspace(MAX_SPREAD, -MAX_SPREAD, 401)


def prior_spread(model: Model, details: Details) -> float:
    """The game's spread, else the one at which `model` gives its pre-game probability, else 0."""
    if details.home_spread is not None:
        return details.home_spread
    if details.p_pregame is None:
        return 0.0
    return round(float(np.interp(details.p_pregame, _pregame(model, details.total), _SPREADS)), 6)


@lru_cache(maxsize=256)
def _pregame(model: Model, total: float | None) -> Floats:
    return np.maximum.accumulate(p_home(model, States.of([State()] * len(_SPREADS), _SPREADS, total)))


def moneyline_probability(home: float, away: float) -> float:
    """The home side's probability from American odds, less the bookmaker's margin.

    −150 and +130 imply 0.600 and 0.435, which scale to 0.580 and 0.420.
    """
    return _implied(home) / (_implied(home) + _implied(away))


def _implied(odds: float) -> float:
    if not 100 <= abs(odds) <= 1e7:
        raise InputError(f"{odds:g} is not a moneyline: American odds are like -150 or +130")
    return (100 if odds > 0 else -odds) / (100 + abs(odds))

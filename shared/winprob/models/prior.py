"""What is believed before tip-off, as a spread, whichever way it was given."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from winprob.errors import InputError
from winprob.game.details import MAX_SPREAD, Details
from winprob.game.state import before_the_tip
from winprob.models.model import Model, p_home
from winprob.models.states import Floats, States

_SPREADS = np.linspace(MAX_SPREAD, -MAX_SPREAD, 401)


class Prior(NamedTuple):
    home_spread: float
    spread_sd: float = 0.0  # How far off that may be. The models already allow for a line's own error.


def prior_of(model: Model, details: Details) -> Prior:
    """`prior_spread`, which is only a guess in a game that has no line."""
    if details.home_spread is not None or details.p_pregame is not None:
        doubt = 0.0
    elif details.rated and details.rated.home_spread is not None:
        doubt = details.rated.spread_sd
    else:
        doubt = model.norms.spread_sd
    return Prior(prior_spread(model, details), doubt)


def prior_spread(model: Model, details: Details) -> float:
    """The game's spread, else the one at which `model` gives its pre-game probability, else the ratings'.

    With none it is what home sides are usually given in the league by then, or 0 on a neutral court.

    Example:
        For the Brownian model that spread is −2√48·Φ⁻¹(p).

        >>> from winprob.models import load_model
        >>> round(prior_spread(load_model("brownian"), Details("g", p_pregame=0.75)), 1)
        -9.3
    """
    if details.home_spread is not None:
        return details.home_spread
    if details.p_pregame is None:
        if details.rated and details.rated.home_spread is not None:
            return details.rated.home_spread
        edge = min(model.norms.home_edge, details.conference_edge or np.inf)
        return 0.0 if details.neutral else 0.0 - edge
    return round(float(np.interp(details.p_pregame, _pregame(model, details.total), _SPREADS)), 6)


@lru_cache(maxsize=256)
def _pregame(model: Model, total: float | None) -> Floats:
    return np.maximum.accumulate(
        p_home(model, States.of([before_the_tip(model.rules)] * len(_SPREADS), _SPREADS, total))
    )


def moneyline_probability(home: float, away: float) -> float:
    """The home side's probability from both sides' American odds, less the bookmaker's margin.

    Odds of −x imply x / (100 + x), and +x imply 100 / (100 + x). The two are scaled to add up to 1.

    Raises:
        InputError: Some odds are not a moneyline, as those between −100 and +100 are not.

    Example:
        −150 and +130 imply 0.600 and 0.435.

        >>> round(moneyline_probability(-150, +130), 3)
        0.58
    """
    return implied_probability(home) / (implied_probability(home) + implied_probability(away))


def implied_probability(odds: float) -> float:
    if not 100 <= abs(odds) <= 1e7:
        raise InputError(f"{odds:g} is not a moneyline: American odds are like -150 or +130")
    return (100 if odds > 0 else -odds) / (100 + abs(odds))

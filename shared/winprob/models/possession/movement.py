"""Making the solved table move by as much as real games allow.

The process knows the pace and the strengths for certain, and real teams vary, so its leads can be a little
too safe. Results alone show that only over tens of thousands of games. Movement shows it in a thousand.
"""

from typing import Final

import numpy as np

from winprob.models.history import TrainingGames
from winprob.models.model import Model, p_home
from winprob.models.states import Floats

HALF_LIFE_SEASONS: Final = 4.0
LIKELY_EXCESS: Final = 0.05  # The standard deviation of movement about 1, before any game is seen.
MOVEMENT_PER_DISCOUNT: Final = 0.83  # Measured on the NBA's 2016-17 to 2023-24.


def lead_weights(discount: float, left: Floats) -> Floats:
    """By the share of the game that is left. The discount fades through the last quarter."""
    return 1 - np.interp(left, [0, 0.25], [0, discount])


def lead_discount(model: Model, history: TrainingGames) -> float:
    """By what share to weigh leads less, so that movement by minute comes to 1 as far as that is sure."""
    states = history.states
    minute = np.ceil(model.rules.elapsed(states.period, states.clock) / 60) + 1000.0 * history.game
    is_kept = np.append(np.diff(np.maximum.accumulate(minute)) != 0, True)
    is_kept[np.append(0, history.last_rows()[:-1] + 1)] = True
    some = history[is_kept & (states.spread_sd == 0)]
    p, last = p_home(model, some.states), some.last_rows()
    first = np.append(0, last[:-1] + 1)
    moves = np.append(np.diff(p), 0) ** 2
    moves[last] = 0
    weight = 0.5 ** np.minimum((some.season.max() - some.season[first]) / HALF_LIFE_SEASONS, 5)
    moved, room = weight * np.add.reduceat(moves, first), weight * p[first] * (1 - p[first])
    excess, error = moved.sum() / room.sum() - 1, np.linalg.norm(moved - room) / room.sum()
    return float(excess * LIKELY_EXCESS**2 / (LIKELY_EXCESS**2 + error**2) / MOVEMENT_PER_DISCOUNT)

"""How high the eventual loser should get (Pipping and Wyner, arXiv 2601.18774)."""

import numpy as np
from numpy.typing import ArrayLike

from winprob.audit.paths import Floats


def peak_law(peak: ArrayLike, favourite: ArrayLike = 0.5) -> Floats:
    """P(the loser's peak ≤ `peak`) for a continuous martingale whose favourite starts at `favourite`.

    It is 2 − 1/x from the favourite's start up, and 1 − (1 − start)/x below. So the loser of an even game
    reaches 99% once in 99 games. Jumps make high peaks rarer, so for real games it is a bound.
    """
    peak, favourite = np.maximum(peak, 1e-9), np.asarray(favourite, float)
    return np.maximum(np.where(peak >= favourite, 2 - 1 / peak, 1 - (1 - favourite) / peak), 0)


def peak_distance(peak: ArrayLike, favourite: ArrayLike = 0.5) -> float:
    """How far losers' peaks lie above their law: the one-sided Kolmogorov distance."""
    ranks = np.sort(peak_law(peak, favourite))
    return distance_above(ranks, np.ones(len(ranks)))


def distance_above(ranks: Floats, counts: Floats) -> float:
    """The one-sided Kolmogorov distance from uniform of sorted `ranks`, each seen `counts` times."""
    return float(np.max(ranks - (counts.cumsum() - counts) / counts.sum(), initial=0))

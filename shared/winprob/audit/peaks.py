"""How high the eventual loser should get (Pipping and Wyner, arXiv 2601.18774)."""

import numpy as np
from numpy.typing import ArrayLike

from winprob.audit.paths import Floats


def peak_law(peak: ArrayLike, favourite: ArrayLike = 0.5) -> Floats:
    """P(the loser's peak ≤ x) for a continuous martingale (Pipping and Wyner, arXiv 2601.18774).

    With the favourite starting at p₀, it is 2 − 1/x from p₀ up, and 1 − (1 − p₀)/x from 1 − p₀ to p₀.
    Jumps make high peaks rarer, so for real games it is a bound.

    Args:
        peak: x, the highest probability that the eventual loser had.
        favourite: p₀, from 0.5 to 1. It broadcasts against `peak`.

    Example:
        The loser of an even game passes 99% once in 99 games.

        >>> round(1 / (1 - float(peak_law(0.99))))
        99
    """
    peak, favourite = np.maximum(peak, 1e-9), np.asarray(favourite, float)
    return np.maximum(np.where(peak >= favourite, 2 - 1 / peak, 1 - (1 - favourite) / peak), 0)


def peak_distance(peak: ArrayLike, favourite: ArrayLike = 0.5) -> float:
    """How far losers' peaks lie above their law: the one-sided Kolmogorov distance.

    With u₁ ≤ … ≤ uₙ the values of `peak_law` at the peaks, it is the largest uᵢ − (i − 1)/n, or 0
    (Pipping and Wyner, arXiv 2601.18774).

    Args:
        peak: Each game's loser's highest probability.
        favourite: Each game's favourite's starting probability, or one for them all.

    Example:
        Peaks of 0.5 and 0.8 have u = 0 and 0.75, and 0.75 − ½ is the larger gap.

        >>> peak_distance([0.5, 0.8])
        0.25
    """
    ranks = np.sort(peak_law(peak, favourite))
    return distance_above(ranks, np.ones(len(ranks)))


def distance_above(ranks: Floats, counts: Floats) -> float:
    """The one-sided Kolmogorov distance from uniform of sorted `ranks`, each seen `counts` times."""
    return float(np.max(ranks - (counts.cumsum() - counts) / counts.sum(), initial=0))

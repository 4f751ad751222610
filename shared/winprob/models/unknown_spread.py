"""What the score so far says about the spread, in a game that came with none."""

import numpy as np

from winprob.game.rules import Rules
from winprob.models.states import Floats, Possessions


def believed_spread(at: Possessions, rules: Rules, sigma: float) -> tuple[Floats, Floats | None]:
    """The spread's mean and variance given the margin, by Bayes' rule. A known spread has no variance.

    With a prior s ~ N(μ, τ²), a share f of the game's T minutes played and a margin m ~ N(−s·f, σ²·T·f):

        mean = μ − k·(m + μ·f),  variance = k·σ²·T,  where k = τ² / (τ²·f + σ²·T)
    """
    if not np.count_nonzero(at.spread_sd):
        return at.home_spread, None
    played = np.minimum(rules.elapsed(at.period, at.clock) / rules.regulation_s, 1.0)
    noise, doubt = sigma**2 * rules.regulation_s / 60, at.spread_sd**2
    gain = doubt / (doubt * played + noise)
    return at.home_spread - gain * (at.margin + at.home_spread * played), gain * noise

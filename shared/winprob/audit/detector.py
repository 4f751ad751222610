"""Drift: the bets begun afresh at every game, so that a long good record cannot hide a recent break.

This is the Shiryaev–Roberts e-detector of Shin, Ramdas and Rinaldo (2023). For a calibrated forecaster,
the wealth of all the restarted bets reaches horizon/α within `horizon` games with probability at most α.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from winprob.audit.bets import FAULTS, Fault, pooled
from winprob.audit.paths import Floats
from winprob.audit.verdict import STANDARD, SYMPTOMS, Standard, leading_fault

SEASON = 1230
RECOVERY_BITS = 10  # An alarm clears when the bets that raised it have lost this much from their best.


class Alarm(NamedTuple):
    """Games are counted from 0, in the order given."""

    since: int  # Where the trouble most likely began.
    raised: int
    cleared: int | None
    fault: Fault
    sentence: str


class Drift(NamedTuple):
    alarms: list[Alarm]  # Oldest first. Only the last can be standing.
    evidence_bits: float  # After the last game.
    threshold_bits: float

    @property
    def standing(self) -> Alarm | None:
        return self.alarms[-1] if self.alarms and self.alarms[-1].cleared is None else None


def drift(bets: ArrayLike, standard: Standard = STANDARD, horizon: int = SEASON) -> Drift:
    """Every alarm in a record: each stretch of games over which bets against the forecaster won too much.

    The bets begin afresh at every game (Shin, Ramdas and Rinaldo, 2023). An alarm is raised when the sum
    of their wealths reaches horizon/α, and clears when those that raised it have lost 10 bits.

    A bet is dropped once it is so old that reaching the threshold would take less than `min_bits` a game.
    So an alarm has both evidence and size. Adding later games never changes when one was raised.

    Args:
        bets: Each game's `Summary.bets`, in tip-off order.
        standard: Gives α and `min_bits`.
        horizon: A calibrated forecaster alarms within so many games with probability at most α.

    Example:
        The threshold is log₂(1230 / 0.005) bits. Being 90% sure and always wrong soon gets there.

        >>> from winprob.audit import summarize_series
        >>> found = drift([summarize_series([0], [0.9], outcome=False).bets] * 20)
        >>> round(found.threshold_bits, 1), found.standing.fault
        (17.9, 'too bold')
    """
    results = np.asarray(bets, float).reshape(-1, len(FAULTS))
    threshold = math.log2(horizon / standard.alpha)
    window = math.ceil(threshold / standard.min_bits)
    alarms: list[Alarm] = []
    start = 0
    evidence = _evidence(results, window)
    while len(over := (evidence[start:] >= threshold).nonzero()[0]):
        raised = start + int(over[0])
        alarms.append(alarm := _alarm(results, max(start, raised + 1 - window), raised))
        if alarm.cleared is None:
            break
        start = alarm.cleared + 1  # The games up to here have had their say.
        evidence[start : start + window] = _evidence(results[start : start + window], window)
    return Drift(alarms, float(evidence[-1]) if len(evidence) else 0.0, threshold)


def _evidence(results: Floats, window: int) -> Floats:
    """After each game, log₂ of the pooled wealth of the bets begun in the last `window` games."""
    games, bets = results.shape
    window = max(min(window, games), 1)
    padded = np.zeros((-(-games // window) * window, bets))
    padded[:games] = results
    # A window covers the end of one block and the start of the next, so running sums serve every window.
    blocks = padded.reshape(-1, window, bets)
    won = blocks.cumsum(axis=1)
    stakes = blocks - won
    staked = np.logaddexp2.accumulate(stakes, axis=1)
    carried = np.logaddexp2.accumulate(stakes[:-1, :0:-1], axis=1)[:, ::-1] + won[:-1, -1:]
    staked[1:, :-1] = np.logaddexp2(staked[1:, :-1], carried)
    return pooled((staked + won).reshape(-1, bets)[:games])


def _alarm(results: Floats, earliest: int, raised: int) -> Alarm:
    won_since = results[earliest : raised + 1][::-1].cumsum(axis=0)
    games = int(pooled(won_since).argmax()) + 1
    won = won_since[games - 1]
    wealth = pooled(np.vstack([won, results[raised + 1 :]]).cumsum(axis=0))
    fallen = (np.maximum.accumulate(wealth) - wealth >= RECOVERY_BITS).nonzero()[0]
    cleared = raised + int(fallen[0]) if len(fallen) else None
    fault = leading_fault(won)
    stretch = "the last game" if games == 1 else f"the last {games} games"
    sentence = f"Over {stretch} the forecast has been {SYMPTOMS[fault]}."
    return Alarm(raised + 1 - games, raised, cleared, fault, sentence)

"""Two forecasters on the same series, in ways that stay valid however often you look."""

import math
from dataclasses import replace

import numpy as np

from winprob.audit.bets import log_odds, rounding_steps, winnings
from winprob.audit.headline import Json
from winprob.audit.paths import Floats, Paths
from winprob.audit.verdict import ENOUGH_SERIES
from winprob.errors import InputError

ALPHA = 0.05
TIGHTEST_AT = 500  # The number of series at which the interval is closest to a fixed-sample one.
TRUST = np.array([[0.1], [0.3], [1.0]], np.float32)  # How far a bettor moves toward the other forecaster.


def compare(first: Paths, second: Paths) -> Json:
    """Compare two forecasts of the same finished series, given in the same order.

    Where their rows differ, they are compared at the times that both have.

    Returns:
        A dictionary with the counts `series` and `moments`, and:

        brier_gap: The mean of (p₁ − y)² − (p₂ − y)² within each series, averaged over the series.
        interval: Its 95% confidence sequence (Waudby-Smith and others, 2024), which is asymptotic. It is
            None for fewer than 30 series.
        better: "first" or "second", if that interval leaves out 0.
        bits_from_first: What a bettor who follows the second wins from the first. It is exact: it passes
            7.6 one time in 200 if the second adds nothing. `bits_from_second` is the reverse.

    Raises:
        InputError: The outcomes differ or some are unknown, or the two have no time in common.

    Example:
        On something that happened, 0.8 beats 0.6 by 0.2² − 0.4².

        >>> round(compare(Paths.of([[0.8]], [True]), Paths.of([[0.6]], [True]))["brier_gap"], 3)
        -0.12
    """
    if not np.array_equal(first.outcome, second.outcome):
        raise InputError("a comparison needs the same finished series, with the same outcomes, from both")
    first, second = _align(first, second)
    won = first.outcome[first.owner]
    gaps = first.sums((first.p - won) ** 2 - (second.p - won) ** 2) / first.lengths
    gap, interval = float(gaps.mean()), _confidence_sequence(gaps)
    better = None if interval is None or interval[0] <= 0 <= interval[1] else "first" if gap < 0 else "second"
    return {
        "series": len(first),
        "moments": len(first.p),
        "brier_gap": gap,
        "interval": interval,
        "better": better,
        "bits_from_first": _bits_won(first, second.p),
        "bits_from_second": _bits_won(second, first.p),
    }


def _align(first: Paths, second: Paths) -> tuple[Paths, Paths]:
    """Both at the same moments: row for row if the rows match, else at the end of each time that both have.

    Carrying a value forward to the other's times would hand the fresher forecaster the news in between.
    """
    if np.array_equal(first.lengths, second.lengths) and np.array_equal(first.time, second.time):
        return first, second
    # Complex numbers sort by series, then by time. Reversed, a time's last row is the one that is found.
    moments = [(paths.owner + 1j * paths.time)[::-1] for paths in (first, second)]
    shared, *places = np.intersect1d(moments[0], moments[1], return_indices=True)
    if not len(shared):
        raise InputError("the two forecasts have no time in common, so they cannot be compared")
    series, lengths = np.unique(shared.real.astype(np.int64), return_counts=True)
    first, second = (
        paths.pick(len(paths.p) - 1 - rows, lengths, paths.outcome[series])
        for paths, rows in zip((first, second), places, strict=True)
    )
    return first, second


def _confidence_sequence(values: Floats) -> list[float] | None:
    if len(values) < ENOUGH_SERIES:
        return None
    tuning = (-2 * math.log(ALPHA) + math.log(1 - 2 * math.log(ALPHA))) / TIGHTEST_AT
    grown = len(values) * tuning + 1
    margin = (
        values.std(ddof=1) * math.sqrt(2 * grown / tuning * math.log(math.sqrt(grown) / ALPHA)) / len(values)
    )
    return [float(values.mean() - margin), float(values.mean() + margin)]


def _bits_won(paths: Paths, belief: Floats) -> float:
    bits = np.zeros(len(TRUST))
    for batch, other in zip(paths.batches(), replace(paths, p=belief).batches(), strict=True):
        slack = (rounding_steps(batch) / 2).repeat(batch.lengths)
        bits += winnings(batch, TRUST * (log_odds(other.p, slack) - log_odds(batch.p, slack)), slack).sum(
            axis=1
        )
    return float(np.logaddexp2.reduce(bits) - np.log2(len(TRUST)))

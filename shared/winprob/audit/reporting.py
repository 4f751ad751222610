"""The full report: the headline figures, and what the charts draw."""

from collections.abc import Sequence

import numpy as np

from winprob.audit.bets import pooled
from winprob.audit.detector import drift
from winprob.audit.headline import Json, figures, reliability
from winprob.audit.measuring import log_losses, summarize_all
from winprob.audit.paths import Floats, Ints, Paths
from winprob.audit.peaks import peak_law
from winprob.audit.summary import POINTS, SELECTIONS, STAGES, Summary, bet_results, total
from winprob.audit.verdict import STANDARD, Standard

PEAK_BINS = 50
CHART_POINTS = 400


def report(summaries: Sequence[Summary], standard: Standard = STANDARD) -> Json:
    """What `audit` gives, from one summary a series in tip-off order.

    Example:
        >>> from winprob.audit import summarize_each
        >>> paths = Paths.of([[0.5, 0.8], [0.6, 0.3]], outcomes=[True, False])
        >>> report(summarize_each(paths)) == audit(paths)
        True
    """
    return report_of(total(summaries), bet_results(summaries), standard)


def audit(paths: Paths, standard: Standard = STANDARD) -> Json:
    """Whether some forecasts behave as calibrated ones do: as martingales that end at their outcomes.

    Args:
        paths: The series, in the order they began. For a table, call `winprob.audit_table`.
        standard: The evidence and the size that fail a forecaster.

    Returns:
        A dictionary, ready for JSON, of everything in `figures`, and:
        `selections`, the calibration of rows that are chosen by the past alone;
        `isotonic`, the best rising map from forecast to frequency;
        `brier_split` and `log_loss_split`, each as miscalibration − resolution + uncertainty
        (Dimitriadis, Gneiting and Jordan, 2021);
        `drift`, the alarms of `drift`; and `peaks`, `quarter_ends` and `wealth`, which the charts draw.

    Example:
        One side reached 99% and lost, but two series prove nothing.

        >>> result = audit(Paths.of([[0.5, 0.8, 0.996, 0.3], [0.6, 0.7, 0.9]], outcomes=[False, True]))
        >>> result["crossings"][-1]["lost"], result["verdict"]
        (1, 'too little data')
    """
    return report_of(*summarize_all(paths), standard)


def report_of(summed: Summary, bets: Floats, standard: Standard = STANDARD) -> Json:
    result = figures(summed, standard)
    selections = zip(SELECTIONS, reliability(summed["selections"], summed["selections_p"]), strict=True)
    found = drift(bets, standard)
    return result | {
        "selections": [{"name": name} | group for name, group in selections if group],
        **_isotonic(summed, result),
        "peaks": _peaks(summed),
        "quarter_ends": dict(zip(STAGES, summed["stage_ends"].astype(int).tolist(), strict=False)),
        "wealth": _wealth(bets),
        "drift": {
            "standing": found.standing is not None,
            "evidence_bits": found.evidence_bits,
            "threshold_bits": found.threshold_bits,
            "alarms": [alarm._asdict() for alarm in found.alarms],
        },
    }


def _isotonic(summed: Summary, result: Json) -> Json:
    """The best rising map from forecast to frequency, and the scores split by it.

    score = miscalibration − resolution + uncertainty (Dimitriadis, Gneiting and Jordan, 2021).
    """
    if not result["finished"]:
        return {"isotonic": [], "brier_split": None, "log_loss_split": None}
    counts = summed["forecasts"]
    seen = np.flatnonzero(counts.sum(axis=0))
    lost, won = counts[:, seen]
    rows = lost + won
    starts, rates = _pool_violators(won, rows)
    ends = np.append(starts[1:], len(rows))

    def scores(p: Floats) -> Floats:
        chances = np.array([p, 1 - p])
        losses = np.array([(1 - chances) ** 2, log_losses(chances)])
        return np.asarray((losses * [won, lost]).sum(axis=(1, 2)) / rows.sum())

    recalibrated, uncertainty = (
        scores(rates.repeat(ends - starts)),
        scores(np.full(len(rows), won.sum() / rows.sum())),
    )
    splits = {
        f"{name}_split": {
            "miscalibration": result[name] - best,
            "resolution": blind - best,
            "uncertainty": blind,
        }
        for name, best, blind in zip(
            ("brier", "log_loss"), recalibrated.tolist(), uncertainty.tolist(), strict=True
        )
    }
    steps = np.array([seen[starts] / POINTS, seen[ends - 1] / POINTS, rates]).T.tolist()
    return {"isotonic": [{"from": low, "to": high, "observed": rate} for low, high, rate in steps], **splits}


def _pool_violators(won: Floats, rows: Floats) -> tuple[Ints, Floats]:
    """Where each step of the isotonic fit starts, and its rate. Importing scipy's doubles a cold start."""
    starts = np.arange(len(rows))
    while True:
        rates = np.add.reduceat(won, starts) / np.add.reduceat(rows, starts)
        rises = np.diff(rates, prepend=-1) > 0
        if rises.all():
            return starts, rates
        starts = starts[rises]


def _peaks(summed: Summary) -> Json:
    """Losers by their peak in equal bins, and how many the law expects from the same starting odds."""
    favourites = summed["favourites"]
    starts = favourites.nonzero()[0]
    edges = np.linspace(0, 1, PEAK_BINS + 1)
    below = peak_law(edges[:, None], starts / POINTS) @ favourites[starts]
    below[0] = 0
    counts = np.add.reduceat(summed["peaks"][0], np.arange(0, POINTS, POINTS // PEAK_BINS))
    return {"observed": counts.astype(int).tolist(), "expected": np.diff(below).tolist()}


def _wealth(bets: Floats) -> Json:
    """The pooled bets' winnings after some evenly spaced numbers of series."""
    after = np.unique(np.linspace(0, len(bets), CHART_POINTS).round().astype(int))[1:]
    return {"series": [0, *after.tolist()], "bits": [0.0, *pooled(bets.cumsum(axis=0)[after - 1]).tolist()]}

"""The figures that follow from one total: cheap enough to work out after every game."""

import math
from typing import Any

import numpy as np

from winprob.audit.bets import pooled
from winprob.audit.paths import Floats
from winprob.audit.peaks import distance_above
from winprob.audit.summary import BINS, LEVELS, POINTS, RANKS, STAGES, Summary
from winprob.audit.verdict import ENOUGH_SERIES, ONE_SERIES_RANGE, STANDARD, Standard, Verdict, diagnose

Json = dict[str, Any]

Z = 1.96  # Every interval is for 95%.


def figures(total: Summary, standard: Standard = STANDARD) -> Json:
    """Headline figures, ready for JSON. One that the data cannot give is None.

    Args:
        total: The sum of the series' summaries.
        standard: The evidence and the size that fail a forecaster.

    Returns:
        A dictionary with these among its keys. Every interval is for 95%, and counts series, never rows.

        verdict: "consistent", "inconsistent" or "too little data", and `sentence` says why.
        movement_ratio: Σ(Δp)² over Σ p₀(1 − p₀), the step to the outcome included. A martingale gives 1
            (Augenblick and Rabin, 2021). For a series that stands unfinished at p, p(1 − p) is taken off.
        evidence_bits: log₂ of the pooled wealth of twelve bettors. One who believes q multiplies their
            wealth by 1 + (q − p)·Δp / (p(1 − p)) at each step, less an allowance for rounding.
        departure_bits: max(evidence_bits, 0) over the number of series.
        peak_ks: The `peak_distance` of the losers' peaks.
        crossings: How often the first side to reach a level lost, against Σ(1 − p) at those moments.
        brier, log_loss: The means of (1 − q)² and −ln max(q, 0.0005), with q the chance given the outcome.
        calibration: Those scores and 20 bins of forecasts, by quarter and under "all".

    Example:
        From 0.5 to 0.8 and then a win moves 0.3² + 0.2² = 0.13, where 0.5 × 0.5 was to be resolved.

        >>> from winprob.audit import summarize_series
        >>> result = figures(summarize_series([0, 1], [0.5, 0.8], outcome=True))
        >>> round(result["movement_ratio"], 3), round(result["brier"], 3)
        (0.52, 0.145)
    """
    series, finished, rows = total.series, int(total["finished"]), int(total["rows"])
    evidence = float(pooled(total.bets)) if series else 0.0
    movement = _movement(total)
    ranks = total["peak_ranks"]
    seen = ranks.nonzero()[0]
    result = {
        # To a basketball reader, a series is a play-off round.
        "noun": "games" if 0 < finished == total["games"] else "series",
        "series": series,
        "finished": finished,
        "rows": rows,
        "rows_per_series": rows / series if series else None,
        "evidence_bits": evidence,
        "evidence_needed_bits": standard.evidence_bits,
        "departure_bits": max(evidence, 0) / max(series, 1),
        "departure_allowed_bits": standard.min_bits,
        **movement,
        "peak_ks": distance_above((seen + 0.5) / RANKS, ranks[seen]) if finished else None,
        # What a continuous martingale stays under 19 times in 20 (Massart's bound).
        "peak_ks_limit": min(math.sqrt(math.log(20) / (2 * finished)), 1) if finished else None,
        "wrongly_certain": int(total["wrongly_certain"]),
        "crossings": _crossings(total),
    }
    quarters = _quarters(total)
    overall = {key: value for key, value in quarters["all"].items() if key.startswith(("brier", "log_loss"))}
    return _judge(result, total.bets, standard) | result | overall | {"calibration": quarters}


def reached_and_lost(total: Summary, level: float) -> tuple[int, int]:
    """How many sides reached `level` (to three places) before the end, and how many of those lost.

    Example:
        Both sides reached 90% in this game, so one of them lost.

        >>> from winprob.audit import summarize_series
        >>> reached_and_lost(summarize_series([0, 1, 2], [0.5, 0.95, 0.05], outcome=False), 0.9)
        (2, 1)
    """
    lost, won = total["peaks"][:, int(level * POINTS + 1e-4) :].sum(axis=1)
    return int(lost + won), int(lost)


def reliability(groups: Floats, stated: Floats) -> list[Json]:
    """What was forecast and what happened, for each group of forecasts that has any; `{}` for the rest.

    A series' rows share one outcome, so the Wilson interval counts (Σ rows)² / Σ rows² series, never rows.
    """
    series, rows, true, squares = groups.T
    divisor = np.maximum(rows, 1)
    observed, spread = true / divisor, Z**2 * squares / divisor**2
    centre = (observed + spread / 2) / (1 + spread)
    margin = np.sqrt(np.abs(spread * observed * (1 - observed) + spread**2 / 4)) / (1 + spread)
    bounds = np.clip([centre - margin, centre + margin], 0, 1)
    table = np.array([series, rows, stated / divisor, observed, *bounds]).T.tolist()
    return [
        {"series": int(n), "rows": int(count), "forecast": p, "observed": seen, "interval": interval}
        if n
        else {}
        for n, count, p, seen, *interval in table
    ]


def _judge(result: Json, bits: Floats, standard: Standard) -> Json:
    verdict: Verdict = "consistent"
    noun = result["noun"]
    series, ratio, interval = result["series"], result["movement_ratio"], result["movement_interval"]
    fault, symptom = diagnose(bits, ratio, is_clear=interval is None or not interval[0] <= 1 <= interval[1])
    if result["evidence_bits"] >= standard.bits_to_fail(series):
        return {"verdict": "inconsistent", "fault": fault, "sentence": f"The forecast is {symptom}."}
    if series == 1:
        verdict, (low, high) = "too little data", ONE_SERIES_RANGE
        one = "game" if noun == "games" else noun
        so_far = "has no movement ratio yet" if ratio is None else f"has a movement ratio of {ratio:.2f}"
        sentence = f"One {one} says little: it {so_far}; 9 in 10 calibrated ones end at {low} to {high}."
    elif result["finished"] < ENOUGH_SERIES:
        verdict = "too little data"
        sentence = f"A verdict needs {ENOUGH_SERIES} finished {noun}, and this has {result['finished']}."
    elif result["evidence_bits"] >= standard.evidence_bits:
        sentence = f"The forecast passes, because a bettor wins little from it, but it is somewhat {symptom}."
    else:
        sentence = f"Over {series:,} {noun}, no bet against the forecast wins more than luck allows."
    return {"verdict": verdict, "fault": None, "sentence": sentence}


def _movement(total: Summary) -> Json:
    """Σ(Δp)² over the uncertainty that was resolved. A martingale gives 1."""
    moved, room, moved_squared, product, room_squared = total["movement"].tolist()
    series, ratio, interval = total.series, moved / room if room > 1e-6 else None, None
    if ratio and series >= ENOUGH_SERIES:
        squares = max(moved_squared - 2 * ratio * product + ratio**2 * room_squared, 0)
        # Movement is skewed, so the interval is drawn on a log scale.
        factor = math.exp(min(Z * math.sqrt(squares * series / (series - 1)) / moved, 50))
        interval = [ratio / factor, ratio * factor]
    return {
        "movement_range": list(ONE_SERIES_RANGE) if series == 1 else None,
        "movement_ratio": ratio,
        "movement_interval": interval,
        "moved": moved,
        "resolved": room,
    }


def _crossings(total: Summary) -> list[Json]:
    """Sides that lost after being the first to reach a level, against what their chances implied."""
    crossings = []
    for level, group in zip(LEVELS, reliability(total["crossings"], total["crossings_p"]), strict=True):
        series = group.get("series", 0)
        lost = round(series * (1 - group.get("observed", 1)))
        expected = series * (1 - group.get("forecast", 1))
        has_ratio = expected > 1e-6
        interval = [series * (1 - end) / expected for end in group["interval"][::-1]] if has_ratio else None
        counts = {"level": level, "series": series, "lost": lost, "expected": expected}
        crossings.append(counts | {"ratio": lost / expected if has_ratio else None, "interval": interval})
    return crossings


def _quarters(total: Summary) -> Json:
    groups = reliability(total["bins"].reshape(-1, 4), total["bins_p"].ravel())
    scored, scores = total["scored"].tolist(), total["scores"].tolist()
    quarters = {}
    for place, name in enumerate((*STAGES, "all")):
        series, rows, _, squares = scored[place]
        quarter: Json = {"series": int(series), "rows": int(rows)}
        for score, (summed, means, squared_means) in zip(("brier", "log_loss"), scores[place], strict=True):
            quarter[score], quarter[f"{score}_interval"] = summed / rows if rows else None, None
            if series > 1:
                variance = max(squared_means - means**2 / series, 0) / (series - 1)
                margin = Z * math.sqrt(variance * squares) / rows
                quarter[f"{score}_interval"] = [max(summed / rows - margin, 0), summed / rows + margin]
        bins = enumerate(groups[place * BINS : (place + 1) * BINS])
        quarter["bins"] = [{"from": at / BINS, "to": (at + 1) / BINS} | group for at, group in bins if group]
        quarters[name] = quarter
    return quarters

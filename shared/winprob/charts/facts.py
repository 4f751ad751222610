"""A report's headline figures in words, for the terminal and for the page."""

from winprob.charts.theme import Json

Fact = tuple[str, str, str]  # A label, a value and a note.


def _interval(interval: list[float] | None, digits: int) -> str:
    return "" if interval is None else f"{interval[0]:.{digits}f} to {interval[1]:.{digits}f}; "


def audit_facts(report: Json) -> list[Fact]:
    unfinished = report["series"] - report["finished"]
    sampling = f"{report['rows_per_series']:,.0f} forecasts{' each' if report['series'] > 1 else ''}"
    limit = max(report["departure_allowed_bits"], report["evidence_needed_bits"] / report["series"])
    facts = [
        (
            report["noun"].title(),
            f"{report['series']:,}",
            sampling + (f"; {unfinished:,} unfinished" if unfinished else ""),
        ),
        (
            "Departure",
            f"{report['departure_bits']:.3f}",
            f"bits that a bettor wins from each; {limit:.2g} fails",
        ),
    ]
    if report["movement_ratio"] is not None:
        note = f"{_interval(report['movement_interval'], 2)}1 is right"
        facts.append(("Movement", f"{report['movement_ratio']:.2f}", note))
    if report["finished"]:
        note = f"above their law; luck can give {report['peak_ks_limit']:.3f}"
        facts.append(("Losers' peaks", f"{report['peak_ks']:.3f}", note))
        for label, score in (("Brier score", "brier"), ("Log loss", "log_loss")):
            note = f"{_interval(report[f'{score}_interval'], 3)}lower is better"
            facts.append((label, f"{report[score]:.3f}", note))
    if report["wrongly_certain"]:
        facts.append(("Certain and wrong", f"{report['wrongly_certain']:,}", "ruled out what then happened"))
    return facts


def comparison_sentence(comparison: Json, first: str, second: str) -> str:
    gap, interval, series = comparison["brier_gap"], comparison["interval"], comparison["series"]
    better, worse = (first, second) if gap < 0 else (second, first)
    opening = f"On the same {series:,} series, {better}"
    if not comparison["better"]:
        return f"{opening} leads {worse} by {abs(gap):.4f} in Brier score, which could be luck."
    low, high = sorted(map(abs, interval))
    return f"{opening} beats {worse} by {abs(gap):.4f} in Brier score ({low:.4f} to {high:.4f})."

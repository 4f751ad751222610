"""A cause as an alert: a stable id, and a sentence fit to read on air."""

import math
from collections.abc import Sequence

import numpy as np

from winprob.alerts.alert import Alert
from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Cause, moment_of
from winprob.game.details import Details
from winprob.game.rows import Row
from winprob.game.rules import Rules
from winprob.game.teams import nickname
from winprob.models.norms import MOVE_SIZES, STRETCH_MINUTES
from winprob.models.registry import league_norms
from winprob.on_air import percentages

_ONE_PLAY_S = 60  # With room for a long possession and its offensive rebounds.


def alert_for(
    cause: Cause, details: Details, forecaster: str, rows: Sequence[Row], limits: Thresholds
) -> Alert:
    row = rows[cause.row]
    rules = details.rules
    team, name = (
        (details.home, details.home_name) if cause.side == "home" else (details.away, details.away_name)
    )
    name = name or (nickname(team, rules.league) if team else f"The {cause.side} side")
    parts = [details.game_id, forecaster, cause.kind, cause.side, f"{cause.threshold:g}"]
    if cause.kind == "swing":
        parts.append(moment_of(row))
    text, size = _say(cause, name, rows, limits, rules)
    return Alert(
        id="/".join(parts),
        kind=cause.kind,
        text=text,
        size=size,
        forecaster=forecaster,
        game_id=details.game_id,
        home=details.home,
        away=details.away,
        side=cause.side,
        team=team,
        period=row.period or None,
        clock=row.clock if row.period else None,
        home_score=row.home_score,
        away_score=row.away_score,
        league=rules.league if row.period else None,
        origin=details.origin or "live",
    )


def stall_alert(details: Details, since: float) -> Alert:
    game = f"{details.away} at {details.home}" if details.home and details.away else details.game_id
    return Alert(
        id=f"{details.game_id}/stall/{since:.0f}",
        kind="stall",
        text=f"The feed for {game} has stalled, so its probability may be out of date.",
        game_id=details.game_id,
        home=details.home,
        away=details.away,
        league=details.rules.league,
        origin=details.origin or "live",
    )


def _say(cause: Cause, name: str, rows: Sequence[Row], limits: Thresholds, rules: Rules) -> tuple[str, float]:
    before, after, row = cause.before, cause.after, rows[cause.row]
    gain, usually = after - before, league_norms(rules.league)
    went = f"{name} went from {percent(before)} to {'the win' if row.phase == 'final' else percent(after)}"
    at_most = f"That should happen {one_in(before / max(after, before, 1e-9), hedge='at most ')}."
    match cause.kind:
        case "swing" if _is_one_play(rows[cause.row - 1], row, rules):
            return f"{went} on one play. {_how_rare('A swing', gain, usually.swing_shares)}", gain
        case "swing":
            return f"{went} in one step. {at_most}", gain
        case "stretch":
            usual = limits.stretch_minutes == STRETCH_MINUTES
            rarity = _how_rare("A run", gain, usually.stretch_shares) if usual else at_most
            minutes = "a minute" if limits.stretch_minutes == 1 else f"{limits.stretch_minutes:g} minutes"
            return f"{went} inside {minutes}. {rarity}", gain
        case "extreme":
            text = f"{name} reached {percent(after)} by half-time."
            return f"{text} From there they should lose {one_in(1 - after)}.", after
        case "collapse":
            # A martingale at x falls to one half, rather than rising to 1, with chance (1 − x) / 0.5.
            text = f"{name} fell under 50% after reaching {percent(before)}."
            return f"{text} That should happen {one_in(2 * (1 - before), hedge='about ')}.", before
        case "peaked_and_lost":
            text = f"{name} peaked at {percent(before)} and lost."
            return f"{text} That should happen {one_in(1 - before)}.", before
        case _:
            text = f"{name} won from {percent(before)} at the start."
            return f"{text} That should happen {one_in(before)}.", 1 - before


def _is_one_play(last: Row, row: Row, rules: Rules) -> bool:
    """A scoreboard or an outside forecaster may report only now and then."""
    seconds: float = rules.elapsed(row.period, row.clock) - rules.elapsed(last.period, last.clock)
    return row.period > 0 and seconds <= _ONE_PLAY_S


def _how_rare(what: str, size: float, shares: Sequence[float]) -> str:
    share = math.exp(np.interp(size, MOVE_SIZES, np.log(shares)))
    return f"{what} that big comes in {one_in(share, 'game', 'about ')}."


def percent(p: float) -> str:
    """As the ticker shows it, but saying so where that is only a bound."""
    if not 0.0005 < p < 0.9995:
        return "over 99.9%" if p > 0.5 else "under 0.1%"
    return percentages(p).home


def one_in(chance: float, unit: str = "time", hedge: str = "") -> str:
    """A chance to two figures: 0.004 is "1 time in 250"."""
    if chance < 1e-4:
        return f"less than 1 {unit} in 10,000"
    if chance > 0.35:
        return f"{hedge}{min(9, round(10 * chance))} {unit}s in 10"
    return f"{hedge}1 {unit} in {float(f'{1 / chance:.2g}'):,.0f}"

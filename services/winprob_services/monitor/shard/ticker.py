"""A game's ticker, from its header and rows."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from winprob.alerts.watch import Peak
from winprob.game.details import Details
from winprob.game.rows import Row
from winprob_services.bus.messages.fields import shared_fields
from winprob_services.bus.messages.forecasts import Header
from winprob_services.bus.messages.updates import Moment, Ticker
from winprob_services.monitor.shard.game import MonitoredGame

_from_details = shared_fields(Details, Ticker, but=["league", "neutral", "origin", "p_pregame", "status"])
_from_header = shared_fields(Header, Ticker, but=["p_pregame"])


def ticker_of(game: MonitoredGame) -> Ticker:
    header, timeline = game.header, game.timeline
    rows = timeline.rows.get(header.forecaster, [])
    opening = 0.5 if (p := game.opening(header.forecaster)) is None else p
    if rows:
        row, watch = rows[-1], game.watches[header.forecaster]
        home, away = watch.home, watch.away
    else:
        row = Row("", 1, game.rules.period_s, opening, 0, 0, None, "jump_ball")
        home, away = Peak(opening), Peak(1 - opening)
    period, clock = row.period, row.clock
    if row.phase == "break" and period > 1 and clock == game.rules.period_length(period):
        period, clock = period - 1, 0.0  # A substitution in a break is listed under the period to come.
    won = header.home_won
    # Most changes leave the header as it was, and a copy is quicker to make.
    make = partial(replace, game.ticker) if game.ticker else _with_header(game)
    game.ticker = make(
        version=timeline.version,
        updated_at=game.revisions[-1].at,
        p_pregame=opening,
        rows=len(rows),
        period=period,
        clock=clock,
        home_score=row.home_score,
        away_score=row.away_score,
        ball=row.ball,
        text=row.text,
        p_home_no_spread=row.p_home_no_spread,
        leverage=row.leverage,
        phase=row.phase if won is None else "final",
        p_home=row.p_home if won is None else float(won),
        max_p_home=home.p,
        max_p_home_at=_moment(rows, home),
        max_p_away=away.p,
        max_p_away_at=_moment(rows, away),
        loser_peak=None if won is None else (away if won else home).p,
        others={name: own[-1].p_home for name, own in timeline.rows.items() if name != header.forecaster},
        partial=game.is_partial,
    )
    return game.ticker


def _with_header(game: MonitoredGame) -> Callable[..., Ticker]:
    header, details = game.header, game.details
    return partial(
        Ticker,
        **_from_details(details),
        **_from_header(header),
        league=game.league,
        neutral=bool(details.neutral),
        origin=details.origin or "live",
        model_version=header.versions.get(header.forecaster),
        stalled=header.stalled_since is not None,
    )


def _moment(rows: Sequence[Row], peak: Peak) -> Moment | None:
    return Moment(rows[peak.row].period, rows[peak.row].clock, peak.row) if rows else None

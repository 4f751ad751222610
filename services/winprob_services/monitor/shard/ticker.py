"""A game's ticker, from its header and rows."""

from collections.abc import Sequence

from winprob.alerts.watch import Peak
from winprob.game.rows import Row
from winprob.game.rules import PERIOD_S, period_length
from winprob_services.bus.messages.updates import Moment, Ticker
from winprob_services.monitor.shard.game import MonitoredGame


def ticker_of(game: MonitoredGame) -> Ticker:
    header, timeline = game.header, game.timeline
    details, rows = header.details, timeline.rows.get(header.forecaster, [])
    opening = 0.5 if (p := game.opening(header.forecaster)) is None else p
    if rows:
        row, watch = rows[-1], game.watches[header.forecaster]
        home, away = watch.home, watch.away
    else:
        row = Row("", 1, PERIOD_S, opening, 0, 0, None, "jump_ball")
        home, away = Peak(opening), Peak(1 - opening)
    period, clock = row.period, row.clock
    if row.phase == "break" and period > 1 and clock == period_length(period):
        period, clock = period - 1, 0.0  # A substitution in a break is listed under the period to come.
    won = header.home_won
    return Ticker(
        game_id=details.game_id,
        version=timeline.version,
        updated_at=game.revisions[-1].at,
        status=header.status,
        origin=details.origin or "live",
        series=header.series,
        season_type=details.season_type,
        date=details.date,
        tip_off=details.tip_off,
        start=header.start,
        home=details.home,
        away=details.away,
        home_spread=details.home_spread,
        prior=header.prior,
        p_pregame=opening,
        forecaster=header.forecaster,
        model_version=header.versions.get(header.forecaster),
        source=header.source,
        sources=header.sources,
        pinned=header.pinned,
        stalled=header.stalled_since is not None,
        held=header.held,
        rows=len(rows),
        period=period,
        clock=clock,
        home_score=row.home_score,
        away_score=row.away_score,
        ball=row.ball,
        phase=row.phase if won is None else "final",
        text=row.text,
        p_home=row.p_home if won is None else float(won),
        p_home_no_spread=row.p_home_no_spread,
        leverage=row.leverage,
        max_p_home=home.p,
        max_p_home_at=_moment(rows, home),
        max_p_away=away.p,
        max_p_away_at=_moment(rows, away),
        home_won=won,
        loser_peak=None if won is None else (away if won else home).p,
        others={name: own[-1].p_home for name, own in timeline.rows.items() if name != header.forecaster},
        voided=header.voided,
        partial=game.is_partial,
        typed_spread=header.typed_spread,
        doubted_score=header.doubted_score,
    )


def _moment(rows: Sequence[Row], peak: Peak) -> Moment | None:
    return Moment(rows[peak.row].period, rows[peak.row].clock, peak.row) if rows else None

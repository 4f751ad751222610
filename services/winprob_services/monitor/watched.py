"""One game as the monitor holds it: its rows, and the ticker and alerts that follow from them."""

from collections.abc import Sequence

from winprob.alerts.alert import Alert
from winprob.alerts.sentences import alert_for
from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Cause, Peak, Watch
from winprob.game.details import Details
from winprob.game.rows import Row
from winprob.game.rules import PERIOD_S, elapsed
from winprob_services.bus.forecasts import Header
from winprob_services.bus.timelines import Revision, Timeline
from winprob_services.bus.updates import Moment, Prior, Ticker

# An alert on an older row than this was found by catching up or by a correction, so it is not news.
NEWS_S = 60
NEWS_ROWS = 3


class Watched:
    def __init__(self, revisions: list[Revision], thresholds: Thresholds) -> None:
        self.revisions = revisions
        self.timeline = Timeline.of(revisions)
        self._thresholds = thresholds
        self._watches = {name: Watch(thresholds, rows) for name, rows in self.timeline.rows.items()}
        self._reported: tuple[Header, dict[str, list[Cause]]] | None = None

    @property
    def header(self) -> Header:
        if self.timeline.header is None:
            raise LookupError("a game's first forecasts must carry its header")
        return self.timeline.header

    def revise(self, revision: Revision) -> None:
        self.revisions.append(revision)
        corrected = set()
        lengths = {name: len(rows) for name, rows in self.timeline.rows.items()}
        for replace in revision.replacements:
            name, length = replace.forecaster, lengths.get(replace.forecaster, 0)
            if replace.start > length:
                # A message was set aside. The next row stands in for its rows, so the ticker goes on.
                replace.rows = replace.rows[:1] * (replace.start - length) + replace.rows
                replace.start = length
            lengths[name] = replace.start + len(replace.rows)
            if replace.start == length and name in self._watches:
                self._watches[name].extend(replace.rows)
            else:
                corrected.add(name)
        self.timeline.revise(revision)
        for name in corrected:
            self._reported = None
            self._watches.pop(name, None)
            if rows := self.timeline.rows.get(name):
                self._watches[name] = Watch(self._thresholds, rows)

    def ticker(self) -> Ticker:
        header, timeline = self.header, self.timeline
        details, rows = header.details, timeline.rows.get(header.forecaster, [])
        opening = 0.5 if (p := self._opening(header.forecaster)) is None else p
        if rows:
            row, watch = rows[-1], self._watches[header.forecaster]
            home, away = watch.home, watch.away
        else:
            row = Row("", 1, PERIOD_S, opening, 0, 0, None, "jump_ball")
            home, away = Peak(opening), Peak(1 - opening)
        won = header.home_won
        return Ticker(
            game_id=details.game_id,
            version=timeline.version,
            updated_at=self.revisions[-1].at,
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
            prior=_prior(details),
            p_pregame=opening,
            forecaster=header.forecaster,
            model_version=header.versions.get(header.forecaster),
            source=header.source,
            sources=header.sources,
            pinned=header.pinned,
            stalled=header.stalled_since is not None,
            hidden=header.hidden,
            held=header.held,
            rows=len(rows),
            period=row.period,
            clock=row.clock,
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
        )

    def causes(self, forecaster: str) -> list[Cause]:
        won = self.header.home_won
        return self._watches[forecaster].causes(won, None if won is None else self._opening(forecaster))

    def changed_alerts(self, *, quiet: bool) -> list[Alert] | None:
        """Every alert that stands, or None if nothing has changed since the last call."""
        header = self.header
        causes = {name: self.causes(name) for name in self._watches}
        if self._reported == (header, causes):
            return None
        self._reported = header, causes
        alerts = []
        for name, own in causes.items():
            rows = self.timeline.rows[name]
            for cause in own:
                alert = alert_for(cause, header.details, name, rows, self._thresholds)
                alert.on_air = name == header.forecaster
                alert.no_spread = name in header.versions and _prior(header.details) == "none"
                alert.announced = not quiet and _is_news(rows, cause.row)
                alerts.append(alert)
        if header.stalled_since is not None:
            alerts.append(_stall(header, announced=not quiet))
        return alerts

    def _opening(self, forecaster: str) -> float | None:
        """A forecaster's probability before the game, unless it began later."""
        if forecaster == self.header.forecaster and not self.header.series:
            return self.header.p_pregame
        rows = self.timeline.rows.get(forecaster)
        return rows[0].p_home if rows and elapsed(rows[0].period, rows[0].clock) <= NEWS_S else None


def _prior(details: Details) -> Prior:
    if details.home_spread is not None:
        return "spread"
    return "none" if details.p_pregame is None else "probability"


def _moment(rows: Sequence[Row], peak: Peak) -> Moment | None:
    return Moment(rows[peak.row].period, rows[peak.row].clock, peak.row) if rows else None


def _is_news(rows: Sequence[Row], index: int) -> bool:
    row, last = rows[index], rows[-1]
    if not row.period:
        return len(rows) - index <= NEWS_ROWS
    return elapsed(last.period, last.clock) - elapsed(row.period, row.clock) <= NEWS_S


def _stall(header: Header, *, announced: bool) -> Alert:
    details = header.details
    game = f"{details.away} at {details.home}" if details.home and details.away else details.game_id
    return Alert(
        id=f"{details.game_id}/stall/{header.stalled_since:.0f}",
        kind="stall",
        text=f"The feed for {game} has stalled, so its probability may be out of date.",
        game_id=details.game_id,
        home=details.home,
        away=details.away,
        origin=details.origin or "live",
        announced=announced,
    )

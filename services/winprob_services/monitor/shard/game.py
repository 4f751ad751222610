"""One game as the monitor holds it: its rows, and a watch on each forecaster's."""

from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Cause, Watch
from winprob.game.rows import is_whole
from winprob.game.rules import elapsed
from winprob_services.bus.messages.forecasts import Header
from winprob_services.bus.timelines import Timeline, TimelineChange, compacted

_OPENING_S = 60  # A first forecast this early in the game stands for the pre-game one.


class MonitoredGame:
    def __init__(self, revisions: list[TimelineChange], thresholds: Thresholds) -> None:
        self.revisions = revisions
        self.timeline = Timeline.of(revisions)
        # The revisions, and the replaced rows in them, that compacting the record could drop.
        self.superseded = self._count_superseded()
        self.thresholds = thresholds
        self.watches = {name: Watch(thresholds, rows) for name, rows in self.timeline.rows.items()}
        self._reported: tuple[Header, dict[str, list[Cause]]] | None = None

    @property
    def header(self) -> Header:
        if self.timeline.header is None:
            raise LookupError("a game's first forecasts must carry its header")
        return self.timeline.header

    @property
    def is_partial(self) -> bool:
        """Whether the game has ended with too much of it unseen."""
        header = self.header
        if header.home_won is None or header.series:
            return False
        return not is_whole(self.timeline.rows.get(header.forecaster, []))

    def revise(self, revision: TimelineChange) -> None:
        self.revisions.append(revision)
        self.superseded += 1
        corrected: set[str] = set()
        lengths = {name: len(rows) for name, rows in self.timeline.rows.items()}
        for replace in revision.replacements:
            name, length = replace.forecaster, lengths.get(replace.forecaster, 0)
            if replace.start > length:
                # A message was set aside. The next row stands in for its rows, so the ticker goes on.
                replace.rows = replace.rows[:1] * (replace.start - length) + replace.rows
                replace.start = length
            self.superseded += length - replace.start
            lengths[name] = replace.start + len(replace.rows)
            if replace.start == length and name in self.watches:
                self.watches[name].extend(replace.rows)
            elif replace.start == length - 1 and replace.rows and name in self.watches.keys() - corrected:
                self.watches[name].replace_last(replace.rows)
                self._reported = None  # An alert may quote that row.
            else:
                corrected.add(name)
        self.timeline.revise(revision)
        for name in corrected:
            self._reported = None
            self.watches.pop(name, None)
            if rows := self.timeline.rows.get(name):
                self.watches[name] = Watch(self.thresholds, rows)

    def compact(self, horizon: float) -> None:
        self.revisions = compacted(self.revisions, horizon)
        # What is too recent to drop is rewritten each time, so the next time waits for as much again.
        self.superseded = -self._count_superseded()

    def _count_superseded(self) -> int:
        stored = sum(len(replace.rows) for revision in self.revisions for replace in revision.replacements)
        return len(self.revisions) + stored - sum(map(len, self.timeline.rows.values()))

    def causes(self, forecaster: str) -> list[Cause]:
        won = self.header.home_won
        return self.watches[forecaster].causes(won, None if won is None else self.opening(forecaster))

    def have_alerts_changed(self) -> bool:
        """Since the last call."""
        before = self._reported
        self._reported = self.header, {name: self.causes(name) for name in self.watches}
        return self._reported != before

    def opening(self, forecaster: str) -> float | None:
        """A forecaster's probability before the game, unless it began later."""
        if forecaster == self.header.forecaster and not self.header.series:
            return self.header.p_pregame
        rows = self.timeline.rows.get(forecaster)
        return rows[0].p_home if rows and elapsed(rows[0].period, rows[0].clock) <= _OPENING_S else None

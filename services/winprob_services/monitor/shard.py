"""The monitor's first stage: from one shard's forecasts to timelines, tickers, alerts and summaries."""

import time
from collections import defaultdict
from collections.abc import Sequence

from msgspec import json, msgpack
from msgspec.structs import asdict

from winprob.alerts.thresholds import Thresholds
from winprob.audit import Summary, summarize_game, summarize_series
from winprob.game.rows import Row
from winprob_services.bus import keys
from winprob_services.bus.commit import Writes
from winprob_services.bus.connection import Bus
from winprob_services.bus.forecasts import Forecasts, Replace
from winprob_services.bus.inputs import Tick
from winprob_services.bus.limits import HISTORY_S
from winprob_services.bus.results import Result, pool_of
from winprob_services.bus.timelines import RECORDS, Revision, Timeline
from winprob_services.bus.updates import MAX_SPLICE_ROWS, Splice
from winprob_services.monitor.changes import Change, Pulse
from winprob_services.monitor.watched import Watched

CATCHING_UP_S = 120  # What ingest received longer ago than this is no longer news.
_COMPACT_EVERY = 2000  # Revisions, so that a game that is corrected without end does not grow without end.


class ShardStage:
    def __init__(self, bus: Bus, shard: int, thresholds: Thresholds) -> None:
        self._bus = bus
        self._shard = shard
        self._keys = keys.shard(shard)
        self._thresholds = thresholds
        self._games: dict[str, Watched] = {}

    async def process(self, messages: Sequence[Forecasts | Tick]) -> Writes:
        by_game: defaultdict[str, list[Forecasts]] = defaultdict(list)
        pulses = []
        for message in messages:
            if isinstance(message, Tick):
                pulses = [Pulse(self._shard, message.at)]
            else:
                by_game[message.game_id].append(message)
        missing = [game_id for game_id in by_game if game_id not in self._games]
        records = await RECORDS.read(self._bus, [self._keys.timeline(game_id) for game_id in missing])
        for game_id, revisions in zip(missing, records, strict=True):
            self._games[game_id] = Watched(revisions, self._thresholds)

        writes, now = Writes(), time.time()
        changes = [self._revise(game_id, news, now, writes) for game_id, news in by_game.items()]
        if changes or pulses:
            writes.add("XADD", self._keys.changes, "*", "messages", msgpack.encode([*changes, *pulses]))
        if pulses:
            self._games = {game_id: game for game_id, game in self._games.items() if not game.header.series}
        return writes

    def _revise(self, game_id: str, news: list[Forecasts], now: float, writes: Writes) -> Change:
        game = self._games[game_id]
        before = game.timeline.header
        new_header = next((one.header for one in reversed(news) if one.header), None)
        replacements = [replace for one in news for replace in one.replacements]
        game.revise(revision := Revision(game.timeline.version + 1, now, new_header, replacements))
        header = game.header
        if header.is_open and revision.version % _COMPACT_EVERY:
            RECORDS.append(writes, self._keys.timeline(game_id), revision)
        else:
            game.revisions = _compacted(game.revisions, now - HISTORY_S)
            RECORDS.compact(writes, self._keys.timeline(game_id), game.revisions)
        if not header.is_open:
            del self._games[game_id]

        starts: dict[str, int] = {}
        for replace in replacements:
            starts[replace.forecaster] = min(replace.start, starts.get(replace.forecaster, replace.start))
        withheld = header.held or header.hidden
        if before and (before.held or before.hidden) and not withheld:
            starts |= dict.fromkeys(game.timeline.rows, 0)  # Its viewers have missed the rows since.
        quiet = any(one.quiet for one in news) or now - news[0].at > CATCHING_UP_S
        has_ended = header.status == "final" or (before is not None and before.status == "final")
        return Change(
            game_id,
            news[0].at,
            quiet,
            game.ticker(),
            json.encode([_splice(game.timeline, name, start) for name, start in starts.items()]),
            None if withheld else game.changed_alerts(quiet=quiet),
            _results(game) if has_ended else None,
        )


def _splice(timeline: Timeline, forecaster: str, start: int) -> Splice:
    rows = timeline.rows.get(forecaster, [])[start:]
    return Splice(forecaster, start, None if len(rows) > MAX_SPLICE_ROWS else list(map(asdict, rows)))


def _compacted(revisions: list[Revision], horizon: float) -> list[Revision]:
    """The same record, with the revisions that no delayed or held ticker can still name merged into one."""
    merged, held = 0, False
    for count, revision in enumerate(revisions, 1):
        if revision.at > horizon:
            break
        was_held, held = held, revision.header.held if revision.header else held
        if not (was_held and held):
            merged = count
    if merged < 2:
        return revisions
    old = Timeline.of(revisions[:merged])
    replacements = [Replace(name, 0, rows) for name, rows in old.rows.items()]
    return [Revision(old.version, revisions[merged - 1].at, old.header, replacements), *revisions[merged:]]


def _summary(rows: list[Row], home_won: bool) -> Summary:
    if rows[0].period:
        return summarize_game(rows, home_won)
    times = [row.time for row in rows if row.time is not None]
    return summarize_series(
        times if len(times) == len(rows) else range(len(rows)), [row.p_home for row in rows], home_won
    )


def _results(game: Watched) -> list[Result]:
    header, details = game.header, game.header.details
    if header.home_won is None:
        return []
    return [
        Result(
            details.game_id,
            name,
            pool_of(details.origin or "live", details.season_type),
            header.start,
            details.date,
            details.home,
            details.away,
            details.season_type,
            header.versions.get(name),
            _summary(rows, header.home_won).to_bytes(),
            alerted=tuple(sorted({cause.kind for cause in game.causes(name)})),
        )
        for name, rows in game.timeline.rows.items()
    ]

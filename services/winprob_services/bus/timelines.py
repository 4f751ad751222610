"""The monitor's record of a game: each change to its rows, so that a recent version can be rebuilt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap, zip_longest

from msgspec import Raw, Struct, msgpack

from winprob.game.rows import Row
from winprob_services.bus.connection import Bus
from winprob_services.bus.messages.forecasts import Header, Replace
from winprob_services.bus.records import Records


class TimelineChange(Struct, array_like=True, gc=False):
    version: int
    at: float
    header: Header | None
    replacements: list[Replace]


RECORDS = Records(list[TimelineChange])


@dataclass
class Timeline:
    version: int = 0
    header: Header | None = None
    rows: dict[str, list[Row]] = field(default_factory=dict)  # By forecaster.

    @classmethod
    def of(cls, revisions: Iterable[TimelineChange]) -> "Timeline":
        timeline = cls()
        for revision in revisions:
            timeline.revise(revision)
        return timeline

    def revise(self, revision: TimelineChange) -> None:
        self.version = revision.version
        self.header = revision.header or self.header
        for replace in revision.replacements:
            self.apply(replace)

    def apply(self, replace: Replace) -> None:
        rows = self.rows.setdefault(replace.forecaster, [])
        rows[replace.start : replace.end] = replace.rows
        if not rows:
            del self.rows[replace.forecaster]


class _PackedReplace(Struct, array_like=True, gc=False):
    forecaster: str
    start: int
    rows: Raw
    end: int | None = None


class _PackedChange(Struct, array_like=True, gc=False):
    version: int
    at: float
    header: Header | None
    replacements: list[_PackedReplace]


_PACKED_RECORDS = Records(list[_PackedChange])
_decode_rows = msgpack.Decoder(list[Row]).decode


class _StoredRows(Mapping[str, list[Row]]):
    """By forecaster. Most readers want one, so only the rows that are asked for, and stand, are decoded."""

    def __init__(self, replacements: list[_PackedReplace]) -> None:
        self._replacements = replacements

    def __getitem__(self, forecaster: str) -> list[Row]:
        standing: list[_PackedReplace] = []
        for replace in self._replacements:
            if replace.forecaster == forecaster:
                while replace.end is None and standing and standing[-1].start >= replace.start:
                    standing.pop()
                standing.append(replace)
        rows: list[Row] = []
        for replace in standing:
            rows[replace.start : replace.end] = _decode_rows(replace.rows)
        if not rows:
            raise KeyError(forecaster)
        return rows

    def __iter__(self) -> Iterator[str]:
        names = dict.fromkeys(replace.forecaster for replace in self._replacements)
        return (name for name in names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class StoredTimeline:
    """A timeline as everyone but the monitor reads it."""

    def __init__(self, record: list[_PackedChange], version: int | None = None) -> None:
        changes = [change for change in record if version is None or change.version <= version]
        self.as_of = changes[-1].at if 0 < len(changes) < len(record) else None  # If there are later ones.
        self.header = next((change.header for change in reversed(changes) if change.header), None)
        self.rows = _StoredRows([replace for change in changes for replace in change.replacements])


def compacted(revisions: list[TimelineChange], horizon: float) -> list[TimelineChange]:
    """The same record, with the revisions that no delayed or held ticker can still name merged into one."""
    merged, held = 0, False
    for count, revision in enumerate(revisions, 1):
        if revision.at > horizon:
            break
        if not (held := revision.header.held if revision.header else held):
            merged = count
    if merged < 2:
        return revisions
    old = Timeline.of(revisions[:merged])
    replacements = [Replace(name, 0, rows) for name, rows in old.rows.items()]
    return [
        TimelineChange(old.version, revisions[merged - 1].at, old.header, replacements),
        *revisions[merged:],
    ]


async def read(bus: Bus, game_id: str, version: int | None = None) -> StoredTimeline:
    """A game's rows as they were at a ticker's `version`, or as they are now."""
    [timeline] = await read_many(bus, [game_id], () if version is None else [version])
    return timeline


async def read_many(bus: Bus, game_ids: Sequence[str], versions: Sequence[int] = ()) -> list[StoredTimeline]:
    return list(starmap(StoredTimeline, zip_longest(await _read(bus, game_ids), versions)))


async def _read(bus: Bus, game_ids: Sequence[str]) -> list[list[_PackedChange]]:
    return await _PACKED_RECORDS.read(bus, [bus.keys_of(game_id).timeline(game_id) for game_id in game_ids])

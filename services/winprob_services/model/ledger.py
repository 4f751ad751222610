"""Everything that has been said of one game, and what of it is not yet stored or forecast."""

from collections.abc import Sequence

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.game.playlist import Edit, PlayList
from winprob.game.plays import MAX_PLAYS, Play
from winprob.game.points import MAX_POINTS, Point
from winprob.models import MODEL_NAMES
from winprob_services.bus.commit import Writes
from winprob_services.bus.inputs import Control, Delete, Describe, Forecast, GameInput, Put, Snapshot
from winprob_services.bus.limits import MAX_FORECASTERS, MAX_SOURCES_PER_GAME
from winprob_services.model.journal import RECORDS, Dossier, Entry, updated
from winprob_services.model.sources import Source

_MOST_ENTRIES = 2 * MAX_PLAYS  # Past this, an open game's journal is mostly overwritten corrections.


class Ledger:
    def __init__(self, game_id: str, journal: Sequence[Entry], now: float) -> None:
        self.game_id = game_id
        self.sources: dict[str, Source] = {}
        self.outsiders: dict[str, PlayList[Point]] = {}
        self.dossier = Dossier(now)
        self.active_at = 0.0  # When a message last changed anything.
        self.quiet = False  # Whether that message was backfill.
        self._entries = len(journal)
        self._begin_batch()
        for entry in journal:
            self.dossier = entry.dossier or self.dossier
            self.active_at, self.quiet = entry.at, entry.quiet
            for source, plays in entry.plays:
                self._edit_plays(source, plays, entry.at)
            for forecaster, points in entry.points:
                self._edit_points(forecaster, points)
        self.details = self.dossier.details(game_id)
        self._begin_batch()

    def _begin_batch(self) -> None:
        self.plays_from: dict[str, int] = {}  # By source, the first index that has changed.
        self.points_from: dict[str, int] = {}
        self.catching_up = False
        self._unsaved = Entry(0.0, False)

    def accept(self, message: GameInput) -> int | None:
        """Apply a message, or raise InputError and change nothing.

        Returns how many earlier plays it corrected or deleted, or None if it changed nothing.
        """
        corrections = 0
        match message:
            case Put() | Delete() | Snapshot():
                if (edit := self._compare(message)) is None:
                    return None
                source = self.sources.get(message.source)
                corrections = source.list.corrections(edit) if source else 0
                self.catching_up |= source is None and isinstance(message, Snapshot)
                self._rank(message)
                self._edit_plays(message.source, edit, message.at)
            case Forecast() if self._forecast(message):
                pass
            case Describe() if self._describe(message):
                pass
            case Control() if self._control(message):
                pass
            case _:
                return None
        self.active_at, self.quiet = max(self.active_at, message.at), message.quiet
        self.catching_up |= message.quiet
        return corrections

    def note(self, **facts: object) -> bool:
        """Put facts in the dossier, and say whether any was new."""
        if (dossier := replace(self.dossier, **facts)) == self.dossier:
            return False
        self.dossier = self._unsaved.dossier = dossier
        return True

    def save(self, writes: Writes, key: str, *, compact: bool) -> None:
        entry = self._unsaved
        if entry.plays or entry.points or entry.dossier:
            entry.at, entry.quiet = self.active_at, self.quiet
            self._entries += 1
            if compact or self._entries > _MOST_ENTRIES:
                RECORDS.compact(writes, key, self._whole())
                self._entries = 1
            else:
                RECORDS.append(writes, key, entry)
        self._begin_batch()

    def _whole(self) -> list[Entry]:
        lists = [
            Entry(source.edited_at, self.quiet, [(name, source.list.as_edit())])
            for name, source in self.sources.items()
        ]
        points = [(name, held.as_edit()) for name, held in self.outsiders.items()]
        return [*lists, Entry(self.active_at, self.quiet, [], points, self.dossier)]

    def _compare(self, message: Put | Delete | Snapshot) -> Edit[Play] | None:
        if self.dossier.series_of:
            raise InputError("this id belongs to an outside series, which has no plays")
        plays = (self.sources.get(message.source) or Source()).list
        if isinstance(message, Put):
            return plays.put(message.plays)
        if isinstance(message, Delete):
            return plays.delete(message.play_ids, message.revision)
        return plays.snapshot(message.plays, message.generated)

    def _rank(self, message: GameInput) -> bool:
        ranks = self.dossier.ranks
        if ranks.get(message.source) == message.rank:
            return False
        if message.source not in ranks and len(ranks) >= MAX_SOURCES_PER_GAME:
            raise InputError(f"too many sources for one game: the limit is {MAX_SOURCES_PER_GAME}")
        return self.note(ranks=ranks | {message.source: message.rank})

    def _edit_plays(self, source: str, edit: Edit[Play], at: float) -> None:
        if source not in self.sources:
            self.sources[source] = Source()
        start = self.sources[source].apply(edit, at)
        self.plays_from[source] = min(start, self.plays_from.get(source, start))
        self._unsaved.plays.append((source, edit))

    def _edit_points(self, forecaster: str, edit: Edit[Point]) -> None:
        start = self.outsiders.setdefault(forecaster, PlayList(MAX_POINTS)).apply(edit)
        self.points_from[forecaster] = min(start, self.points_from.get(forecaster, start))
        self._unsaved.points.append((forecaster, edit))

    def _forecast(self, message: Forecast) -> bool:
        name = message.forecaster
        if name.partition("@")[0] in MODEL_NAMES:
            raise InputError(f"{name} is the name of one of our own models")
        if name not in self.outsiders and len(self.outsiders) >= MAX_FORECASTERS:
            raise InputError(f"too many forecasters: the limit is {MAX_FORECASTERS}")
        if message.series and (self.sources or self.dossier.series_of not in (None, name)):
            raise InputError("this id belongs to a game or to another forecaster's series")
        held = self.outsiders.get(name) or PlayList(MAX_POINTS)
        edit = held.snapshot(message.points, None) if message.whole else held.put(message.points)
        if edit is not None:
            self.catching_up |= message.whole and not held.plays
            self._edit_points(name, edit)
        outcome = self.dossier.outcome if message.outcome is None else message.outcome
        return (message.series and self.note(series_of=name, outcome=outcome)) or edit is not None

    def _describe(self, message: Describe) -> bool:
        if message.overrules:
            changed = self.note(overruled=updated(self.dossier.overruled, message.details))
        else:
            changed, described = self._rank(message), self.dossier.described
            details = updated(described.get(message.source), message.details)
            changed |= self.note(described=described | {message.source: details})
        self.details = self.dossier.details(self.game_id)
        return changed

    def _control(self, message: Control) -> bool:
        if not self.active_at:
            raise InputError("there is no such game")
        facts: dict[str, object] = {"hidden": message.hidden, "held": message.held}
        facts = {name: value for name, value in facts.items() if value is not None}
        if message.pinned is not None:
            facts["pinned"] = message.pinned or None
        return self.note(**facts)

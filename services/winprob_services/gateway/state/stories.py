"""A stored game's story. It is worked out when asked for, so that no live play waits for it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.game.lists.playlist import Edit
from winprob.game.plays import Kind, Play
from winprob.game.rows import Row
from winprob.game.rules import League
from winprob.models import DEFAULT_MODEL, MODEL_NAMES, Model, load_model
from winprob.story.game import Story, story
from winprob_services.bus import timelines
from winprob_services.bus.connection import Bus
from winprob_services.bus.messages.forecasts import Header
from winprob_services.bus.records import Records

_NONE = Raw(msgpack.encode([]))
_KINDS: dict[str, Kind] = {"break": "period_end", "final": "game_end"}


class _Entry(Struct, array_like=True, gc=False):
    """The model service's journal entry, with nothing decoded yet."""

    at: float
    is_backfill: bool
    plays: Raw = _NONE
    points: Raw = _NONE
    facts: Raw = _NONE
    boards: Raw = _NONE
    market: Raw = _NONE
    corrected: Raw = _NONE


_JOURNALS = Records(list[_Entry])
_decode_edits = msgpack.Decoder(list[tuple[str, Edit[Play]]]).decode
_decode_corrected = msgpack.Decoder(list[tuple[float, str, Play]]).decode


class StoredGame(NamedTuple):
    timeline: timelines.StoredTimeline
    journal: list[_Entry]

    @property
    def header(self) -> Header:
        if self.timeline.header is None:
            raise InputError("the game's rows are no longer stored")
        return self.timeline.header

    def story(self, forecaster: str, model: str = DEFAULT_MODEL, *, no_spread: bool = False) -> Story:
        """`model` is the service's setting."""
        header, rows = self.header, self.timeline.rows.get(forecaster, [])
        if no_spread and any(row.p_home_no_spread is None for row in rows):
            raise InputError(f"{forecaster} gives no probability without the spread")
        plays = self._plays_of(rows, header) if forecaster in header.versions else []
        nearest = _nearest_model(forecaster, header.details.rules.league, model)
        return story(nearest, header.details, plays, rows, no_spread=no_spread)

    def _plays_of(self, rows: Sequence[Row], header: Header) -> list[Play]:
        """The journal has every source's plays, and may be ahead of the rows."""
        latest = {
            (source, play.play_id): play
            for entry in self.journal
            for source, edit in _decode_edits(entry.plays)
            for play in edit.puts
        }
        earlier = [one for entry in self.journal for one in _decode_corrected(entry.corrected)]
        at = self.timeline.as_of
        ranked = [
            *((source, play) for until, source, play in earlier if at is not None and until > at),
            *((source, play) for (source, _), play in latest.items()),
            *((source, play) for _, source, play in reversed(earlier)),
            *((header.source, play) for play in header.closing),
        ]
        by_id: dict[str, list[Play]] = defaultdict(list)
        for _, play in sorted(ranked, key=lambda one: one[0] != header.source):
            by_id[play.play_id].append(play)
        length = header.details.rules.period_length
        return [_play_of(row, by_id[row.play_id], length(row.period)) for row in rows]


def _play_of(row: Row, candidates: list[Play], period_s: float) -> Play:
    """The first that the row can have been made from. With none, the row is a reading of the scoreboard."""
    for play in candidates:
        is_alike = (play.period, play.team, play.text) == (row.period, row.team, row.text)
        if is_alike and min(play.clock, period_s) == row.clock and row.player in (None, play.player):
            return play if play.clock == row.clock else replace(play, clock=row.clock)
    kind, home, away = _KINDS.get(row.phase, "score"), row.home_score, row.away_score
    return Play(row.play_id, row.period, row.clock, kind, home_score=home, away_score=away, ball=row.ball)


@cache
def _nearest_model(forecaster: str, league: League, setting: str) -> Model:
    """The rows' own model, or else the default. It only takes the clock out of their changes."""
    name = forecaster.partition("@")[0]
    for asked in (setting, name) if name in MODEL_NAMES else ():
        with suppress(InputError):
            if (model := load_model(asked, league)).name == name:
                return model
    return load_model(DEFAULT_MODEL, league)


async def read(
    bus: Bus, game_ids: Sequence[str], versions: Sequence[int] = (), *, with_plays: bool = True
) -> list[StoredGame]:
    """Each game as it was at a ticker's version, or without those as it is now."""
    stored = await timelines.read_many(bus, game_ids, versions)
    if not with_plays:
        return [StoredGame(timeline, []) for timeline in stored]
    journals = await _JOURNALS.read(bus, [bus.keys_of(game_id).journal(game_id) for game_id in game_ids])
    return list(map(StoredGame, stored, journals))

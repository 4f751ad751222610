"""The formats that a file can be in, and how each is recognised from its content."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds import (
    espn,
    nba_live,
    nba_live_table,
    nba_odds,
    nba_scoreboard,
    nba_v2,
    nba_v3,
    pushed_file,
    sportradar_stream,
)
from winprob.feeds.documents import OnError
from winprob.feeds.play_tables import read_play_table
from winprob.game.details import Details, Game
from winprob.game.points import Point


class Input(NamedTuple):
    path: Path
    content: bytes
    document: Any  # One of the file's JSON values; for a stream, the first.
    known: Mapping[str, Details]  # From the games table and from listings in the same input.
    on_error: OnError  # For a fault that spares the file's other games. Its message names the file.
    espn: dict[str, list[Point]]  # Where to leave ESPN's own probabilities, by game id.

    def report(self, error: InputError) -> None:
        self.on_error(InputError(f"{self.path}, {error}"))


class JsonFormat(NamedTuple):
    """A `Game` with no plays is a listing: it only adds to what is known of that game."""

    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Input], Iterable[Game]]
    is_stream: bool = False  # It reads all of `content` at once, not one document at a time.


def has(document: Any, *path: str | int) -> bool:
    try:
        for step in path:
            document = document[step]
    except (LookupError, TypeError):
        return False
    return True


def _actions(read: Callable[[Any, Details | None], Game]) -> Callable[[Input], list[Game]]:
    return lambda file: [read(file.document, file.known.get(str(file.document["game"].get("gameId"))))]


def _v2(file: Input) -> Iterable[Game]:
    table = nba_v2.table_of(file.document, str(file.path))
    return read_play_table(table, nba_v2.FORMAT, file.known, file.on_error)


def _espn(file: Input) -> list[Game]:
    details, line, plays, points = espn.read_summary(file.document)
    file.espn[details.game_id] = max(file.espn.get(details.game_id, points), points, key=len)
    return [Game(line.on(details), plays)]


def _listings(listed: Iterable[Details]) -> list[Game]:
    """A status is left out, because the plays may be from a later day than the listing."""
    return [Game(replace(details, status=None), []) for details in listed]


def _odds(file: Input) -> list[Game]:
    return _listings(
        odds.latest.on(Details(game_id)) for game_id, odds in nba_odds.read_odds(file.document).items()
    )


TABLE_FORMATS = (nba_v2.FORMAT, nba_live_table.FORMAT)
JSON_FORMATS = (
    JsonFormat("PlayByPlayV2", lambda json: has(json, "resultSets", 0, "rowSet"), _v2),
    JsonFormat(
        "PlayByPlayV3",
        lambda json: has(json, "game", "actions", 0, "actionId"),
        _actions(nba_v3.read_play_by_play),
    ),
    JsonFormat(
        "NBA liveData", lambda json: has(json, "game", "actions"), _actions(nba_live.read_play_by_play)
    ),
    JsonFormat(
        "NBA box score",
        lambda json: has(json, "game", "homeTeam"),
        lambda file: [Game(nba_live.read_box_score(file.document), [])],
    ),
    JsonFormat(
        "NBA scoreboard",
        lambda json: has(json, "scoreboard", "games"),
        lambda file: _listings(nba_scoreboard.read_scoreboard(file.document, file.report)),
    ),
    JsonFormat("NBA odds", lambda json: has(json, "games", 0, "markets") or has(json, 0, "markets"), _odds),
    JsonFormat("ESPN summary", lambda json: has(json, "header", "competitions"), _espn),
    JsonFormat(
        "ESPN scoreboard",
        lambda json: has(json, "leagues") and has(json, "events"),
        lambda file: _listings(espn.read_scoreboard(file.document, file.report)),
    ),
    JsonFormat(
        "Sportradar play-by-play",
        lambda json: has(json, "periods") and has(json, "home"),
        lambda file: [sportradar_stream.read_game(file.document)],
    ),
    JsonFormat(
        "Sportradar push",
        lambda json: any(has(json, *at, key) for at in ((), (0,)) for key in ("heartbeat", "payload")),
        lambda file: sportradar_stream.read_capture(file.content, file.report),
        is_stream=True,
    ),
    JsonFormat(
        "winprob plays",
        pushed_file.recognises,
        lambda file: pushed_file.read_games(file.content, file.report),
        is_stream=True,
    ),
)
# A file that has one of these near its start is a listing, and is read before any plays.
LISTING_MARKS = (b'"gameCode"', b'"markets"')

"""The formats that a file can be in, and how each is recognised from its content."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from winprob.feeds import nba_live, nba_live_table, nba_v2, nba_v3
from winprob.feeds.documents import OnError
from winprob.feeds.play_tables import read_play_table
from winprob.game.details import Details, Game


class Input(NamedTuple):
    path: Path
    content: bytes
    document: Any  # The file's JSON value or, in a file of several, the first.
    known: Mapping[str, Details]  # From the games table and from listings in the same input.
    on_error: OnError  # For a fault that spares the file's other games. Its message names the file.


class JsonFormat(NamedTuple):
    """A `Game` with no plays is a listing: it only adds to what is known of that game."""

    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Input], Iterable[Game]]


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
)
# A file that has one of these near its start is a listing, and is read before any plays.
LISTING_MARKS = (b'"gameCode"', b'"markets"')

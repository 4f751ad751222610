"""Games from files and folders, in whichever format each file turns out to be."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from winprob.errors import InputError
from winprob.feeds.documents import OnError, json_values, with_known
from winprob.feeds.formats import JSON_FORMATS, LISTING_MARKS, TABLE_FORMATS, Input, JsonFormat
from winprob.feeds.games_table import read_games_table
from winprob.feeds.play_tables import read_play_table
from winprob.game import rules
from winprob.game.details import Details, Game
from winprob.game.points import Point
from winprob.tables import column_key, read_table

MAX_JSON_BYTES = 500_000_000
START_BYTES = 4096
JSON_STARTS = (b"{", b"[", b"//", b"/*", b"```json")  # The last three are not valid, and are told so.
NOTES = (".md", ".rst", ".html", ".png", ".jpg", ".pdf")  # What a folder of games may hold beside them.


def read_games(
    paths: Iterable[Path],
    games_table: Path | None,
    on_error: OnError,
    espn: dict[str, list[Point]] | None = None,
) -> Iterator[Game]:
    """Each game once, in the order of the input, holding one file in memory at a time.

    Unfinished games come last, because a later file may have more of them. A file or a game that
    cannot be read goes to `on_error`, and the rest carry on. ESPN's own probabilities go to `espn`.
    """
    known = read_games_table(games_table, on_error) if games_table else {}
    files = [file for path in paths for file in _files(path, games_table, on_error)]
    finished: set[str] = set()
    unfinished: dict[str, Game] = {}
    for file in sorted(dict.fromkeys(files), key=lambda file: not _is_listing(file)):
        try:
            for details, plays in _read_file(file, known, on_error, {} if espn is None else espn):
                game_id = details.game_id
                game = Game(with_known(details, known.get(game_id)), plays)
                if not plays:
                    known[game_id] = game.details
                elif game_id in finished:
                    continue
                elif _has_ended(game):
                    finished.add(game_id)
                    unfinished.pop(game_id, None)
                    yield game
                else:
                    unfinished[game_id] = max(unfinished.get(game_id, game), game, key=_reach)
        except InputError as error:
            on_error(error if str(file) in str(error) else InputError(f"{file}: {error}"))
        except OSError as error:
            on_error(InputError(f"cannot read {file}: {error.strerror or error}"))
    yield from unfinished.values()


def _files(path: Path, games_table: Path | None, on_error: OnError) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.suffix.lower() not in NOTES
        and not (games_table and file.samefile(games_table))
    )
    if not found:
        on_error(InputError(f"{path} is a folder with no files of games in it"))
    return found


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(START_BYTES)


def _is_listing(file: Path) -> bool:
    try:
        start = _start(file) if file.is_file() else b""
    except OSError:
        return False  # Reported when its turn comes.
    return any(mark in start for mark in LISTING_MARKS)


def _has_ended(game: Game) -> bool:
    period = game.plays[-1].period
    ends = [play for play in game.plays[-10:] if play.period == period and play.kind.endswith("_end")]
    return any(
        end.kind == "game_end"
        or (period >= rules.PERIODS and (end.home_score is None or end.home_score != end.away_score))
        for end in ends
    )


def _reach(game: Game) -> tuple[float, int]:
    return rules.elapsed(game.plays[-1].period, game.plays[-1].clock), len(game.plays)


def _read_file(
    file: Path, known: dict[str, Details], on_error: OnError, espn: dict[str, list[Point]]
) -> Iterable[Game]:
    piped = None if file.is_file() else file.read_bytes()  # A pipe can be read only once.
    start = (_start(file) if piped is None else piped[:START_BYTES]).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(JSON_STARTS):
        if file.stat().st_size > MAX_JSON_BYTES:
            raise InputError(
                f"{file} is JSON of over {MAX_JSON_BYTES:,} bytes; split it, or save it as Parquet"
            )
        content = (piped or file.read_bytes()).removeprefix(b"\xef\xbb\xbf")
        documents = json_values(content, str(file))
        if _format_of(document := next(documents)):
            return _read_documents(Input(file, content, document, known, on_error, espn), documents)
        first = document[0] if isinstance(document, list) and document else document
        if not (isinstance(first, dict) and "gameid" in map(column_key, first)):
            raise _unknown_format(file, first if isinstance(first, dict) else ())

    columns = [column for form in TABLE_FORMATS for column in (*form.required, *form.optional)]
    table = read_table(file if piped is None else piped, columns, str(file))
    for form in TABLE_FORMATS:
        if table.find(*form.required[1:3]):
            if not len(table):
                raise InputError(f"{file} has a header but no plays")
            return read_play_table(table, form, known, on_error)
    raise _unknown_format(file, table.header)


def _unknown_format(file: Path, fields: Iterable[str]) -> InputError:
    names = ", ".join(dict.fromkeys(form.name for form in (*TABLE_FORMATS, *JSON_FORMATS)))
    has = ", ".join(fields)[:120]
    return InputError(f"{file}: unknown format, with the fields {has!r}; the known ones are {names}")


def _read_documents(first: Input, rest: Iterator[Any]) -> Iterator[Game]:
    for document in chain([first.document], rest):
        if not (json_format := _format_of(document)):
            raise _unknown_format(first.path, document if isinstance(document, dict) else ())
        yield from json_format.read(first._replace(document=document))
        if json_format.is_stream:
            return


def _format_of(document: Any) -> JsonFormat | None:
    return next((json_format for json_format in JSON_FORMATS if json_format.recognises(document)), None)

"""Games from files and folders, in whichever format each file turns out to be."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.documents import RECORDED, OnError, with_known
from winprob.feeds.files.formats import Input, is_listing, read_file
from winprob.feeds.files.games_table import read_games_table
from winprob.game import rules
from winprob.game.details import Game
from winprob.game.ending import closing_plays
from winprob.game.machine import replay
from winprob.game.points import Point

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
    for file in sorted(dict.fromkeys(files), key=lambda file: not is_listing(file)):
        try:
            for details, plays in read_file(Input(file, known, on_error, {} if espn is None else espn)):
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
    yield from map(_closed, unfinished.values())


def _closed(game: Game) -> Game:
    """The end of the input is the wait after which the service would end such a game."""
    details, plays = game
    closing = enumerate(closing_plays(details, plays, replay(plays)[-1]), int(plays[-1].sequence or 0) + 1)
    return Game(details, [*plays, *(replace(play, sequence=sequence) for sequence, play in closing)])


def _files(path: Path, games_table: Path | None, on_error: OnError) -> list[Path]:
    found = _in_folder(path, games_table) if path.is_dir() else [path]
    files = [file for file in found if not file.name.endswith(RECORDED)]
    if not found:
        on_error(InputError(f"{path} is a folder with no files of games in it"))
    elif len(files) < len(found):
        on_error(InputError(f"{path} was kept by --record, which only `winprob run` replays"))
    return files


def _in_folder(folder: Path, games_table: Path | None) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.suffix.lower() not in NOTES
        and not (games_table and file.samefile(games_table))
    )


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

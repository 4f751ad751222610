"""The games in a command's files, with progress, faults and notices on standard error."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Self

from cyclopts import Parameter
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.files.games import read_games
from winprob.game.details import Game

CLEAR_LINE = "\r\x1b[K"

Flag = Annotated[bool, Parameter(negative=())]


def check_output(output: Path | None, inputs: Sequence[Path | None]) -> None:
    """Find out before the work, not after it."""
    if output is None:
        return
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    if not output.exists() and not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise InputError(f"cannot write {output}: {output.parent} is not a folder that can be written to")
    if output.is_file() and any(file and file.exists() and file.samefile(output) for file in inputs):
        raise InputError(f"{output} is one of the inputs; write to another file")


class GameFiles:
    """Iterate it inside `with`. If some input was bad, leaving the block exits with status 1."""

    def __init__(self, files: Sequence[Path], games_table: Path | None, no_spread: bool = False) -> None:
        if not files:
            raise InputError("name at least one file or folder of play-by-play")
        self._games = read_games(files, games_table, self._report)
        self._games_table = games_table
        self._no_spread = no_spread
        self._shows_progress = sys.stderr.isatty()
        self._count = self._faults = 0
        self._without_spread: list[str] = []

    def __iter__(self) -> Iterator[Game]:
        for details, plays in self._games:
            self._count += 1
            if self._no_spread:
                details = replace(details, home_spread=None, p_pregame=None)
            elif details.home_spread is None and details.p_pregame is None:
                self._without_spread.append(details.game_id)
            if self._shows_progress and self._count % 100 == 0:
                print(f"{CLEAR_LINE}{self._count:,} games\r", end="", file=sys.stderr, flush=True)
            yield Game(details, plays)
        if self._shows_progress:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
        if not self._count:
            sys.exit(1 if self._faults else "winprob: the input has no plays")

    def __enter__(self) -> Self:
        # Millions of short-lived states hold no cycles, and looking for some costs a twentieth of the run.
        self._gc_threshold = gc.get_threshold()
        gc.set_threshold(200_000)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        gc.set_threshold(*self._gc_threshold)
        if failure:
            return
        if ids := self._without_spread:
            named = ", ".join(ids[:3]) + (", ..." if ids[3:] else "")
            why = (
                f"{self._games_table} has no line under their ids"
                if self._games_table
                else "--games gives spreads"
            )
            self._say(
                f"no spread for {len(ids):,} of {self._count:,} games ({named}), "
                f"so their teams are taken as even; {why}"
            )
        if self._faults:
            sys.exit(1)

    def _report(self, error: InputError) -> None:
        self._faults += 1
        self._say(str(error))

    def _say(self, line: str) -> None:
        print(f"{CLEAR_LINE * self._shows_progress}winprob: {line}", file=sys.stderr)

"""The table that `--games` names: teams, dates and betting lines. Its scores are never read."""

from dataclasses import replace
from typing import Literal

import polars as pl

from winprob.errors import InputError
from winprob.feeds.documents import OnError, shaped
from winprob.feeds.lines import disagree
from winprob.feeds.nba import conventions as nba
from winprob.feeds.play_tables import map_distinct
from winprob.game.details import MAX_SPREAD, MAX_TOTAL, MIN_TOTAL, Details
from winprob.game.teams import tricode
from winprob.tables import Frame, PathOrFrame, Table, column_key, read_table

COLUMNS = ("game_id", "date", "home", "away", "home_spread", "total", "p_pregame")
SYNONYMS = {"date": "game_date", "home": "home_team", "away": "away_team"}
RANGES: dict[str, tuple[int, int, Literal["both", "none"]]] = {
    "total": (MIN_TOTAL, MAX_TOTAL, "both"),
    "p_pregame": (0, 1, "none"),
}
EVEN = r"(?i)^\s*(pk|pick|pick ?'?em|even)\s*$"  # How a bookmaker writes a spread of 0.


class _BadRows(InputError):
    rows: pl.Series


class _Listing(Table):
    def refuse(self, name: str, wrong: pl.Series, problem: str) -> None:
        """Say which rows are at fault, so that the others can still be used."""
        try:
            super().refuse(name, wrong, problem)
        except InputError as error:
            others = wrong.sum() - 1
            bad = _BadRows(f"{error} (and so on in {others:,} more)" if others else str(error))
            bad.rows = wrong.fill_null(False)
            raise bad from error


def read_games_table(source: PathOrFrame, on_error: OnError) -> dict[str, Details]:
    """Each game's details, by id. A bad row is reported and left out; a bad table is an error."""
    name = "the games frame" if isinstance(source, Frame) else ""
    table = read_table(source, (*COLUMNS, *SYNONYMS.values(), "spread"), name)
    if not table.find("p_pregame") and table.find("spread"):
        table.require("home_spread", fix="name it so if it is negative when the home side is favoured")
    if not any(table.find(name, SYNONYMS.get(name, name)) for name in COLUMNS[1:]):
        table.require("home_spread")
    if not len(table):
        raise InputError(f"{table.name} has a header but no games")
    table = _Listing(**vars(table))
    while True:
        try:
            columns = {name: values for name in COLUMNS if (values := _column(table, name)) is not None}
            break
        except _BadRows as error:
            if error.rows.all():
                raise
            on_error(error)
            table = table.filter(~error.rows)
    games: dict[str, Details] = {}
    for place, row in enumerate(pl.DataFrame(columns).iter_rows(named=True)):
        row["game_id"] = nba.game_id(row["game_id"])
        try:
            details = shaped(row, Details)
            _check(details)
            if games.setdefault(details.game_id, details) != details:
                raise InputError(f"game {details.game_id} is listed again, differently; the first row stands")
        except InputError as error:
            on_error(InputError(f"{table.where(place)}: {error}"))
    return games


def _check(game: Details) -> None:
    if game.home and game.home == game.away:
        raise InputError(f"{game.home} is both home and away")
    if game.home_spread is not None and disagree(game.home_spread, game.p_pregame):
        raise InputError(
            f"home_spread is {game.home_spread:g} and p_pregame is {game.p_pregame}, which favour different "
            "sides; a spread is negative when the home side is favoured"
        )


def _column(table: Table, name: str) -> pl.Series | None:
    if name == "game_id":
        ids = table.text(name, required=True)
        table.refuse(name, ~ids.str.contains(r"^[\w.:-]+$"), "but an id has only letters, digits and _ . : -")
        return ids
    if not (found := table.find(name, SYNONYMS.get(name, name))):
        return None
    if name == "date":
        return table.dates(found)
    if name in ("home", "away"):
        return map_distinct(table.text(found), lambda team: tricode(team) or team, pl.String)
    if name != "home_spread":
        numbers, (low, high, closed) = table.numbers(found), RANGES[name]
        table.refuse(name, ~numbers.is_between(low, high, closed), f"but must be between {low} and {high}")
        return numbers
    if table.raw(name).dtype == pl.String:
        table = replace(
            table, frame=table.frame.with_columns(pl.col(column_key(name)).str.replace(EVEN, "0"))
        )
    spread = table.numbers(name)
    table.refuse(name, spread.abs() > MAX_SPREAD, f"but a spread is at most {MAX_SPREAD} points")
    return spread

"""From a table of many games to each game's plays, so that a bad row costs only its own game."""

import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from winprob.errors import InputError
from winprob.feeds.contradictions import check_scores, contradiction
from winprob.feeds.documents import OnError, with_known
from winprob.feeds.nba import conventions as nba
from winprob.feeds.order import in_game_order
from winprob.feeds.players import players_in
from winprob.game import rules
from winprob.game.details import Details, Game
from winprob.game.plays import MAX_NAME, MAX_PERIOD, MAX_PLAYS, MAX_SCORE, MAX_TEXT, Play
from winprob.game.teams import tricode
from winprob.tables import Table

FIRST_BATCH = 4  # Games. Batches then grow, so the first game comes soon and the rest come cheaply.
LARGEST_BATCH = 128
ONE_NIGHT = 15  # Games. A table with more is an archive, and only its last game can be cut short.
SHUFFLED = 0.1  # The share of steps back in time above which a table was sorted by something else.


class TableFormat(NamedTuple):
    """`translate` gives a row for each of the table's: the fields of `Play` that the format has, with
    `number` for `play_id`, `team_name` where a row names the team that acted, and `order` if the
    format numbers its rows in game order."""

    name: str
    required: tuple[str, ...]  # The game's id first, then the two columns that mark the format.
    optional: tuple[str, ...]
    translate: Callable[[Table, pl.Series], pl.DataFrame]  # From the table and each row's game.
    complete: Callable[[list[Play], bool], list[Play]] = lambda plays, archived: plays

    @property
    def marks(self) -> tuple[str, ...]:
        return self.required[1:3]


def read_play_table(
    table: Table, form: TableFormat, known: Mapping[str, Details], on_error: OnError
) -> Iterator[Game]:
    for column in form.required:
        table.require(column)
    id_column = form.required[0]
    try:
        ids = table.text(id_column, required=True)
    except InputError as error:
        ids = table.text(id_column)
        on_error(error)
    ids = map_distinct(ids, nba.game_id, pl.String)
    games = ids.alias("id").to_frame().with_row_index().drop_nulls().group_by("id", maintain_order=True).all()

    games = games.with_columns(archived=(pl.len() > ONE_NIGHT) & (pl.int_range(pl.len()) < pl.len() - 1))
    start, size = 0, FIRST_BATCH
    while start < len(games):
        yield from _read_batch(table, games.slice(start, size), form, known, on_error)
        start, size = start + size, min(size * 4, LARGEST_BATCH)


def _read_batch(
    table: Table, games: pl.DataFrame, form: TableFormat, known: Mapping[str, Details], on_error: OnError
) -> Iterator[Game]:
    rows = games.with_row_index("game").explode("index")
    part = table.take(rows["index"].to_numpy())
    try:
        frame = _as_filed(_without_repeats(form.translate(part, rows["game"]).with_columns(rows["game"])))
    except InputError as error:
        if len(games) == 1:
            on_error(InputError(f"{error}; game {games['id'][0]} is left out"))
            return
        for half in (games[: len(games) // 2], games[len(games) // 2 :]):
            yield from _read_batch(table, half, form, known, on_error)
        return

    stated = {column.name for column in frame if column.count()}
    columns = [
        _values(frame[field.name]) if field.name in stated else repeat(field.default)
        for field in msgspec.structs.fields(Play)
    ]
    plays = map(Play, *columns)
    name, team = pl.col("team_name"), pl.col("team")
    summaries = frame.group_by("game", maintain_order=True).agg(
        pl.len(),
        **{
            side: name.filter(team == side).drop_nulls().unique(maintain_order=True)
            for side in ("home", "away")
        },
    )
    for game, count, home, away in summaries.rows():
        game_id, archived = games["id"][game], games["archived"][game]
        own = list(islice(plays, count))
        try:
            if count > (most := MAX_PLAYS - 2 * MAX_PERIOD):  # Room for rows that the reader adds.
                raise InputError(f"game {game_id} has {count:,} plays; the limit in a table is {most:,}")
            teams = _one_team(game_id, "home", home), _one_team(game_id, "away", away)
            read = Details(game_id, *teams, season_type=nba.season_type(game_id))
            details = with_known(read, known.get(game_id))
            own = in_game_order(own)
            check_scores(game_id, own)
        except InputError as error:
            on_error(InputError(f"{part.where(rows['id'].index_of(game_id) or 0)}: {error}"))
        else:
            yield Game(details, form.complete(own, archived))


def _one_team(game_id: str, side: str, names: list[str]) -> str | None:
    teams = list(dict.fromkeys(filter(None, map(tricode, names))))
    if len(teams) > 1:
        raise contradiction(game_id, f"{teams[0]} and {teams[1]} are both the {side} side")
    return next(iter(teams + names), None)


def _values(column: pl.Series) -> list[Any]:
    if column.dtype == pl.Struct:
        return players_in(column)
    if column.name in ("kind", "team", "foul", "player", "player_id"):
        # One object for each word, where `to_list` would make one for each row.
        words = list(map(sys.intern, column.drop_nulls().unique()))
        places = column.cast(pl.Enum(words)).to_physical().fill_null(len(words))
        values: list[Any] = np.array([*words, None], object)[places.to_numpy()].tolist()
        return values
    return column.to_list()


def _without_repeats(frame: pl.DataFrame) -> pl.DataFrame:
    """Drop a row that only repeats another. Different plays that share a number get different ids."""
    game, number = pl.col("game"), pl.col("number")
    frame = frame.with_row_index().with_columns(play_id=number.cast(pl.String))
    shared = frame.filter((number * LARGEST_BATCH + game).is_duplicated())
    if shared.is_empty():
        return frame
    copy = pl.int_range(pl.len()).over(game, number)
    kept = shared.unique(
        ["game", "number", "period", "clock", "kind", "team", "points"], keep="first", maintain_order=True
    )
    kept = kept.with_columns(
        play_id=pl.when(copy > 0).then(pl.format("{}.{}", number, copy)).otherwise("play_id")
    )
    ids = frame["play_id"].scatter(shared["index"], None).scatter(kept["index"], kept["play_id"])
    return frame.with_columns(ids).drop_nulls("play_id")


def _as_filed(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep the table's order, unless the feed gave its own or the rows were sorted by something else."""
    game, number, period, clock = pl.col("game"), pl.col("number"), pl.col("period"), pl.col("clock")
    steps_back = ((period * rules.PERIOD_S - clock).diff() < 0) & (game.diff() == 0)
    if "order" in frame and not frame["order"].has_nulls():
        frame = frame.sort(game, "order", maintain_order=True)
    elif frame.select(steps_back.any()).item():
        shuffled = frame.select(game, back=steps_back).select(pl.col("back").mean().over(game) > SHUFFLED)
        frame = frame.sort(game, pl.when(shuffled.to_series()).then(number), maintain_order=True)
    return frame.with_columns(
        sequence=pl.int_range(pl.len()).over(game).cast(pl.Float64),
        text=pl.col("text").fill_null("").str.head(MAX_TEXT),
        player=pl.col("player").str.head(MAX_NAME),
    )


def map_distinct(cells: pl.Series, function: Callable[[str], object], dtype: type[pl.DataType]) -> pl.Series:
    """`function` of every filled cell, called once for each distinct one."""
    distinct = cells.drop_nulls().unique()
    values = pl.Series([function(cell) for cell in distinct], dtype=dtype)
    return cells.replace_strict(distinct, values, default=None, return_dtype=dtype).cast(dtype)


def descriptions(table: Table) -> pl.Series:
    text, space = table.text("description"), "\N{NO-BREAK SPACE}"
    rows = text.str.contains(space, literal=True).arg_true()  # Few have one, and replacing is slow.
    return text.scatter(rows, text.gather(rows).str.replace_all(space, " ", literal=True))


def optional_text(table: Table, name: str) -> pl.Series:
    return table.text(name) if table.find(name) else pl.repeat(None, len(table), dtype=pl.String, eager=True)


def optional_integers(table: Table, name: str) -> pl.Series:
    return (
        table.integers(name) if table.find(name) else pl.repeat(None, len(table), dtype=pl.Int64, eager=True)
    )


def periods_and_clocks(table: Table, period_column: str, clock_column: str) -> tuple[pl.Series, pl.Series]:
    period = table.integers(period_column, required=True)
    table.refuse(period_column, ~period.is_between(1, MAX_PERIOD), f"but must be from 1 to {MAX_PERIOD}")
    clock = table.clocks(clock_column)
    too_long = (clock > rules.PERIOD_S) | ((period > rules.PERIODS) & (clock > rules.OVERTIME_S))
    table.refuse(clock_column, too_long, "which is more than the period's length")
    return period, clock


def checked_score(table: Table, column: str, score: pl.Series) -> pl.Series:
    table.refuse(column, ~score.is_between(0, MAX_SCORE), f"but a score must be from 0 to {MAX_SCORE}")
    return score

"""The players whom a feed names, one at a time or as a table's column."""

from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from winprob.game.details import Starters
from winprob.game.plays import MAX_LINEUP, MAX_NAME, Player
from winprob.tables import Table

# The NBA's descriptions, as in "... (2 PTS) (J. Duren 1 AST)".
ASSIST = r"\(([^()]+) [0-9]+ AST\)"


def id_of(written: int | str | None) -> str | None:
    """An id of 0 stands for nobody."""
    return str(written)[:MAX_NAME] if written and written != "0" else None


@lru_cache(maxsize=4096)  # A season's plays then share a few hundred objects.
def player_of(name: str | None, player_id: int | str | None = None) -> Player | None:
    name, player_id = (name or "").strip()[:MAX_NAME] or None, id_of(player_id)
    return Player(name, player_id) if name or player_id else None


def whole_starters(home: Iterable[Player | None], away: Iterable[Player | None]) -> Starters | None:
    """None until a feed names five a side."""
    sides = [tuple(filter(None, players)) for players in (home, away)]
    return Starters(*sides) if all(len(side) == MAX_LINEUP for side in sides) else None


def nba_ids(table: Table, column: str) -> pl.Series:
    """Whole numbers, however they were saved. No forecast needs an id, so anything else is left empty."""
    if not table.find(column):
        return pl.repeat(None, len(table), dtype=pl.Int64, eager=True)
    cells = table.raw(column) if table.raw(column).dtype.is_numeric() else table.ids(column)
    return cells.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).replace(0, None)


def players_where(holds: pl.Expr, name: pl.Expr, player_id: pl.Expr | None = None) -> pl.Expr:
    """A column that `players_in` reads: a player on the rows where `holds`."""
    return pl.when(holds).then(pl.struct(name=name, id=pl.lit(None) if player_id is None else player_id))


def players_in(column: pl.Series) -> list[Player | None]:
    """Most rows have none, so only the others are visited."""
    players: list[Player | None] = [None] * len(column)
    rows = column.is_not_null().arg_true()
    names, ids = column.gather(rows).struct.unnest()
    for row, player in zip(rows.to_list(), map(player_of, names.to_list(), ids.to_list()), strict=True):
        players[row] = player
    return players

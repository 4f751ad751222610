"""Each column of a table of forecasts as an array, or an error that names the line."""

import re

import numpy as np
import polars as pl

from winprob.audit.paths import Floats, Ints, game_seconds
from winprob.errors import InputError
from winprob.game.plays import MAX_PERIOD
from winprob.game.rules import PERIOD_S
from winprob.tables import Table


def series(table: Table, name: str | None) -> tuple[pl.Series, Ints]:
    """The series' names in order of appearance, and each row's place among them."""
    if name is None:
        return pl.Series([table.name]), np.zeros(len(table), np.int64)
    runs = table.raw(name).rle().struct.unnest()
    ids = runs["value"].cast(pl.String).str.strip_chars().str.normalize("NFC")
    if ids.has_nulls() or (ids == "").any():
        table.refuse(name, table.text(name).is_null(), "so the row is in no series; check --series")
    names = ids.unique(maintain_order=True)
    spellings = names.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    if not (is_new := spellings.is_first_distinct()).all():
        other, first = names.filter(spellings == spellings.filter(~is_new)[0])[:2].reverse()
        problem = f"which may be the series {first!r}; spell them the same, or rename one"
        table.refuse(name, table.text(name).str.normalize("NFC") == other, problem)
    places = ids.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    return names, places.repeat(runs["len"].to_numpy())


def probabilities(table: Table, name: str, percent: bool | None) -> Floats:
    values = table.numbers(name, required=True, percent=True)
    cells = table.raw(name)
    if cells.dtype == pl.String and (signed := cells.str.contains("%", literal=True)).any():
        if not percent:
            table.refuse(name, ~signed & (values > 0) & (values <= 1), "among percentages; add its % sign")
        percent = True
    if percent is None:
        percent = (values > 1).sum() > (values > 0).sum() / 2
    if percent:
        table.refuse(name, (values < 0) | (values > 100), "but a percentage is from 0 to 100")
        return (values / 100).round(15).to_numpy()
    table.refuse(name, values < 0, "but a probability is from 0 to 1")
    table.refuse(name, values > 1, "but a probability is from 0 to 1; for percentages give --percent")
    return values.to_numpy()


def times(table: Table, name: str | None, countdown: bool | None) -> tuple[Floats, bool]:
    """Times that rise, and whether they are dates (as seconds since 1970)."""
    if name is None:
        return np.arange(len(table), dtype=float), False
    cells = table.raw(name)
    sample = str(cells.drop_nulls().first()).strip()
    if isinstance(cells.dtype, pl.Duration | pl.Time):
        time = cells.cast(pl.Duration("ms")).dt.total_milliseconds().to_numpy() / 1000
        table.refuse(name, cells.is_null(), "but every row needs a value there")
    elif cells.dtype.is_temporal() or re.match(r"\d+([-/.])\w+\1\d{4}|\d+[-/]\w+[-/]|.*[A-Za-z]{3}", sample):
        return table.datetimes(name, required=True).dt.epoch("us").to_numpy() / 1e6, True
    else:
        time = _seconds(table, name)
    if countdown is None:
        countdown = bool(re.search(r"remain|left|until|to.?go", name, re.IGNORECASE))
    return -time if countdown else time, False


def _seconds(table: Table, name: str) -> Floats:
    """Plain numbers, or readings such as 11:32 and 1:05:00."""
    cells = table.raw(name)
    if cells.dtype != pl.String or not cells.head(1000).str.contains(":|PT").any():
        return table.numbers(name, required=True).to_numpy()
    return table.clocks(name, hours=name != "clock").to_numpy()


def periods(table: Table, *, required: bool) -> Ints | None:
    """Without a clock beside it, a column of this name may mean something else, and is then left alone."""
    try:
        period = table.integers("period", required=True)
        table.refuse("period", ~period.is_between(1, MAX_PERIOD), f"but must be from 1 to {MAX_PERIOD}")
    except InputError:
        if required:
            raise
        return None
    return period.to_numpy()


def seconds_played(table: Table, period: Ints) -> Floats:
    clock = _seconds(table, "clock")
    table.refuse("clock", pl.Series(clock < 0), "but a clock shows the seconds left")
    longest = float(clock.max())  # Another sport's periods may be longer.
    return game_seconds(period, clock) if longest <= PERIOD_S else period * longest - clock


def outcomes(table: Table, name: str | None, owner: Ints, count: int) -> Floats:
    """Each series' outcome, which any of its rows may state. NaN where none does."""
    outcome = np.full(count, np.nan)
    if name is not None:
        stated = table.flags(name).cast(pl.Int8).fill_null(-1).to_numpy()
        is_news = np.append(True, (stated[1:] != stated[:-1]) | (owner[1:] != owner[:-1]))
        rows = np.flatnonzero(is_news & (stated >= 0))[::-1]  # The first row is written last, so it stands.
        outcome[owner[rows]] = stated[rows]
        differs = pl.Series(stated[rows] != outcome[owner[rows]]).reverse()
        problem = "but an earlier row of the same series says otherwise; check --series"
        table.take(rows[::-1]).refuse(name, differs, problem)
    return outcome


def start_dates(table: Table, first_rows: Ints) -> Floats | None:
    """Each series' date, where there is such a column. Undated series go last."""
    if not table.find("date"):
        return None
    days = table.take(first_rows).dates("date").cast(pl.Int32).cast(pl.Float64)
    return days.fill_null(1e9).to_numpy()

"""Each column of a table of forecasts as an array, or an error that names the line."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from winprob.audit.paths import Floats, Ints
from winprob.errors import InputError
from winprob.game.plays import MAX_PERIOD
from winprob.tables import Table

_USUAL_PERIODS = 4
_DATE = r"\d+([-/.])\w+\1\d{4}|\d+[-/]\w+[-/]|.*[A-Za-z]{3}"
_OVERTIME = r"(?i)(^|[^a-z])(ot|overtime)([^a-z]|$)"


def series(table: Table, columns: Sequence[str]) -> tuple[pl.Series, Ints]:
    """The series' names in order of appearance, and each row's place among them."""
    if not columns:
        return pl.Series([table.name]), np.zeros(len(table), np.int64)
    if len(columns) == 1:
        return _labels(table, columns[0])
    parts = [_labels(table, name, may_be_empty=True) for name in columns]
    runs = pl.DataFrame([places for _, places in parts]).to_struct().rle().struct.unnest()
    keys = runs["value"].struct.unnest().with_row_index("run")
    keys = keys.with_columns(pl.col("run").first().over(keys.columns[1:]).rank("dense") - 1)
    firsts = keys.unique("run", maintain_order=True)
    names = pl.DataFrame([labels[firsts[:, k]].alias(str(k)) for k, (labels, _) in enumerate(parts, 1)])
    owner = keys["run"].to_numpy().astype(np.int64).repeat(runs["len"].to_numpy())
    return names.select(pl.concat_str(pl.all(), separator=", ")).to_series(), owner


def _labels(table: Table, name: str, may_be_empty: bool = False) -> tuple[pl.Series, Ints]:
    runs = table.raw(name).rle().struct.unnest()
    ids = runs["value"].cast(pl.String).str.strip_chars().str.normalize("NFC").fill_null("")
    if not may_be_empty and (ids == "").any():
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
    if isinstance(cells.dtype, pl.Datetime | pl.Date) or (
        cells.dtype == pl.String and re.match(_DATE, sample)
    ):
        return table.datetimes(name, required=True).dt.epoch("us").to_numpy() / 1e6, True
    time = readings(table, name)
    return -time if counts_down(name, countdown) else time, False


def counts_down(name: str, countdown: bool | None) -> bool | None:
    """As the caller says, or else as the column's name does. None if neither says."""
    if countdown is not None:
        return countdown
    if re.search(r"remain|left|until|to.?go", name, re.IGNORECASE):
        return True
    return False if re.search(r"elapsed|played", name, re.IGNORECASE) else None


def is_clock(table: Table, name: str) -> bool:
    cells = table.raw(name)
    return cells.dtype == pl.String and bool(cells.head(1000).str.contains(":|PT").any())


def readings(table: Table, name: str, *, hours: bool = True) -> Floats:
    """Plain numbers, or the seconds in readings such as 11:32 and, with `hours`, 1:05:00."""
    cells = table.raw(name)
    if isinstance(cells.dtype, pl.Duration | pl.Time):
        table.refuse(name, cells.is_null(), "but every row needs a value there")
        return (cells.cast(pl.Duration("ms")).dt.total_milliseconds() / 1000).to_numpy()
    if is_clock(table, name):
        return table.clocks(name, hours=hours).to_numpy()
    return table.numbers(name, required=True).to_numpy()


def periods(table: Table, name: str) -> Ints:
    cells = table.raw(name)
    is_worded = cells.dtype == pl.String and cells.unique().str.contains("[A-Za-z]").any()
    period = _worded_periods(table, name) if is_worded else table.integers(name, required=True)
    table.refuse(name, ~period.is_between(1, MAX_PERIOD), f"but must be from 1 to {MAX_PERIOD}")
    return period.to_numpy()


def are_periods(table: Table, name: str) -> bool:
    try:
        periods(table, name)
    except InputError:
        return False
    return True


def _worded_periods(table: Table, name: str) -> pl.Series:
    """From Q1, 2nd, OT and 2OT."""
    cells = table.text(name, required=True)
    number, is_overtime = (
        cells.str.extract(r"^\D*([0-9]{1,3})\D*$").cast(pl.Int64),
        cells.str.contains(_OVERTIME),
    )
    table.refuse(name, number.is_null() & ~is_overtime, "which is not a period like 2, Q2 or OT")
    return number.fill_null(1) + is_overtime.cast(pl.Int64) * (
        number.filter(~is_overtime).max() or _USUAL_PERIODS
    )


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

"""Anyone's table of probabilities, from a file or a data frame, as paths."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from winprob.audit import columns as read
from winprob.audit.paths import Floats, Ints, Paths
from winprob.errors import InputError
from winprob.tables import Table, column_key, read_table

# The names that are tried, in order, for a column that the caller does not name.
USUAL = {
    "series": (
        "game_id",
        "series",
        "series_id",
        "espn_id",
        "game",
        "match_id",
        "market_id",
        "market",
        "race",
    ),
    "time": ("time", "seconds_elapsed", "elapsed", "timestamp", "datetime", "t", "minute", "day", "date"),
    "prob": ("p_home", "prob", "probability", "p", "win_prob", "win_probability", "home_wp", "wp", "chance"),
    "outcome": ("home_won", "outcome", "won", "result", "y"),
}
NONE = "none"  # As a column's name: the table has no such column.

# A game's plays are kept in the file's order, where a clock can slip back, unless they are plainly jumbled.
JUMBLED = 0.25


@dataclass(frozen=True)
class Columns:
    """Which columns to read. None looks for one of the usual names."""

    series: str | None = None
    time: str | None = None
    prob: str | None = None
    outcome: str | None = None
    percent: bool | None = None  # Whether probabilities run to 100.
    countdown: bool | None = None  # Whether the time is what remains.


class Forecasts(NamedTuple):
    paths: Paths
    names: pl.Series  # Of the series, in the paths' order.
    read_as: dict[str, str | None]  # The column that was used for each of USUAL.
    is_dated: bool  # Times are seconds since 1970.
    in_seconds: bool  # Otherwise the unit of time is not known.


def read_forecasts(
    source: Path | str | pl.DataFrame | Mapping[str, Any] | Any,
    columns: Columns = Columns(),
    *,
    lenient: bool = False,
) -> Forecasts:
    """From a file, a polars or pandas frame, or a dictionary of columns. Series come in order of date.

    With `lenient`, a named column that is absent gives way to the usual names.
    """
    named = {role: getattr(columns, role) for role in USUAL}
    if isinstance(source, Path | str):
        wanted = [name for role in USUAL for name in ((named[role],) if named[role] else ()) + USUAL[role]]
        table = read_table(source, [*wanted, "period", "clock"])
    else:
        if not isinstance(source, pl.DataFrame):
            source = pl.DataFrame([_column(str(name), source[name]) for name in source])
        table = Table.of(source)
    found = {role: _find(table, role, name, lenient) for role, name in named.items()}
    if not found["prob"]:
        table.require(USUAL["prob"][0], fix="name the probability's column with --prob")
    if not len(table):
        raise InputError(f"{table.name} has no rows")
    on_clock = bool(table.find("period") and table.find("clock")) and (
        column_key(found["time"] or "") == "clock" or not (named["time"] and table.find(named["time"]))
    )
    return _assemble(table, found | {"time": "clock"} if on_clock else found, columns, on_clock)


def _column(name: str, cells: Any) -> pl.Series:
    """By way of numpy, since polars reads a pandas frame only with pyarrow installed."""
    array = np.asarray(cells)
    if array.dtype != object:
        array = array.astype(f"{array.dtype.kind}8[us]") if array.dtype.kind in "mM" else array
        return pl.Series(name, array, nan_to_null=True)
    text = pl.Series(name, list(map(str, array)))
    return text.replace(["None", "nan", "<NA>", "NaT"], None)


def _find(table: Table, role: str, name: str | None, lenient: bool) -> str | None:
    if name == NONE and not table.find(name):
        return None
    if name and (table.find(name) or not lenient):
        return table.require(name, fix=f"check --{role}")
    present = [usual for usual in USUAL[role] if table.find(usual)]
    complete = [usual for usual in present if role == "series" and not table.raw(usual).has_nulls()]
    return next(iter(complete + present), None)


def _assemble(table: Table, found: dict[str, str | None], columns: Columns, on_clock: bool) -> Forecasts:
    names, owner = read.series(table, found["series"])
    p = read.probabilities(table, str(found["prob"]), columns.percent)
    period = read.periods(table, required=on_clock)
    if on_clock and period is not None:
        time, is_dated = read.seconds_played(table, period), False
    else:
        time, is_dated = read.times(table, found["time"], columns.countdown)
    _refuse_guesswork(table, found, columns, time)
    outcome = read.outcomes(table, found["outcome"], owner, len(names))

    lengths = np.bincount(owner)
    is_grouped = (owner[1:] >= owner[:-1]).all()
    rows = np.arange(len(p)) if is_grouped else _grouping(owner)
    paths = Paths(p, time, lengths, outcome, period)
    paths = paths if is_grouped else paths.pick(rows, lengths, outcome)
    first_rows = rows[paths.first]
    paths = paths.in_time_order(JUMBLED if on_clock else 0)
    if columns.countdown is None and not (on_clock or is_dated):
        _refuse_backward(table, found["time"], paths)

    is_calendar = is_dated or column_key(found["time"] or "") == "date"
    start = paths.time[paths.first] if is_calendar else read.start_dates(table, first_rows)
    if start is not None and (np.diff(start) < 0).any():
        order = start.argsort(kind="stable")
        paths, names = paths.take(order), names[order]
    in_seconds = on_clock or is_dated or "sec" in column_key(found["time"] or "")
    read_as = found | ({"time": "period and clock"} if on_clock else {})
    return Forecasts(paths, names, read_as, is_dated, in_seconds)


def _grouping(owner: Ints) -> Ints:
    """Rows by series, and otherwise in the file's order."""
    return np.sort(owner << 32 | np.arange(len(owner))) & 0xFFFFFFFF


def _refuse_guesswork(table: Table, found: dict[str, str | None], columns: Columns, time: Floats) -> None:
    """Going without a series or a time is safe only if no other column could be the one."""
    used = {column_key(name) for name in (*found.values(), "period") if name}
    if not (others := ", ".join(name for name in table.header if name and column_key(name) not in used)):
        return
    if not found["time"] and not columns.time:
        raise InputError(
            f"{table.name}: which of {others[:200]} is the time? "
            f"Name it with --time, or give --time {NONE} to take the rows in order"
        )
    if not found["series"] and not columns.series:
        steps = np.diff(time)
        if not ((steps > 0).all() or (steps < 0).all()):
            raise InputError(
                f"{table.name}: times repeat, so which of {others[:200]} tells the series apart? "
                f"Name it with --series, or give --series {NONE} for one series"
            )


def _refuse_backward(table: Table, time: str | None, paths: Paths) -> None:
    finished = ~np.isnan(paths.outcome)
    if time and finished.sum() >= 5:
        start, end = ((paths.p[rows] - paths.outcome)[finished] ** 2 for rows in (paths.first, paths.last))
        if start.mean() < 0.03 and end.mean() > 0.1:
            raise InputError(
                f"{table.name}: these series start at their outcomes and end in doubt, so {time} may be "
                "the time remaining; give --countdown if it is, or --no-countdown"
            )


def shared_series(first: Forecasts, second: Forecasts) -> tuple[Paths, Paths] | None:
    """The finished series that both name, unless their outcomes show them to be different events."""
    places = {name: place for place, name in enumerate(second.names)}
    pairs = [(place, places[name]) for place, name in enumerate(first.names) if name in places]
    ours, theirs = np.array(pairs, np.int64).reshape(-1, 2).T
    gap = first.paths.outcome[ours] - second.paths.outcome[theirs]
    finished = ~np.isnan(gap)
    if not finished.any() or gap[finished].any():
        return None
    return first.paths.take(ours[finished]), second.paths.take(theirs[finished])

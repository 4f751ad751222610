"""Anyone's table of probabilities, from a file or a data frame, as paths."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import chain
from os import PathLike
from typing import NamedTuple

import numpy as np
import polars as pl

from winprob.audit.paths import Floats, Ints, Paths
from winprob.audit.reading import advice, game_clock, mixtures
from winprob.audit.reading import columns as read
from winprob.audit.reading import rows as chosen
from winprob.audit.reading.options import EACH_ROW, NONE, ROW, Doubt, Found
from winprob.audit.reading.options import Columns as Columns
from winprob.errors import InputError
from winprob.tables import PathOrFrame, Table, column_key, table_loader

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
    "time": (
        *("time", "seconds_elapsed", "elapsed", "timestamp", "datetime", "t", "minute", "day", "date"),
        *("forecast_date", "model_date"),
    ),
    "prob": (
        *("p_home", "prob", "probability", "p", "win_prob", "win_probability", "home_wp", "wp", "chance"),
        *("home_win_prob", "home_win_probability", "home_win_percentage", "prob1", "probwin"),
    ),
    "outcome": ("home_won", "outcome", "won", "result", "y", "home_win"),
}
USUAL_COLUMNS = Columns()
PERIOD_NAMES = ("period", "qtr", "quarter", "half", "period_number")
CLOCK_NAMES = ("clock", "secs", "seconds")

# A game's plays are kept in the file's order, where a clock can slip back, unless they are plainly jumbled.
JUMBLED = 0.25


class ForecastTable(NamedTuple):
    paths: Paths
    names: pl.Series  # Of the series, in the paths' order.
    read_as: dict[str, str | None]  # The column that was used for each of USUAL.
    is_dated: bool  # Times are seconds since 1970.
    in_seconds: bool  # Otherwise the unit of time is not known.
    left_out: dict[str, int]  # The rows_without_probability and the drawn_series.


def read_forecasts(
    source: PathOrFrame,
    columns: Columns = USUAL_COLUMNS,
    *,
    lenient: bool = False,
) -> ForecastTable:
    """A table with one forecast a row, as `paths` for the audit. Series come in order of date.

    Args:
        source: A file, a polars or pandas frame, or a dictionary of columns.
        columns: Which columns to read, where they do not have the usual names.
        lenient: Let a named column that is absent give way to the usual names.

    Raises:
        InputError: A column is missing or ambiguous, a cell cannot be read, or a series is not one path.
            Where other options would read the table, the message ends with them.

    Example:
        >>> table = read_forecasts({"day": [1, 2], "ours": ["55%", "60%"]}, Columns(prob="ours"))
        >>> table.paths.p.tolist(), table.read_as["time"]
        ([0.55, 0.6], 'day')
    """
    load = table_loader(source)

    @cache
    def with_every_column() -> Table:
        header = load(_wanted(columns)).header
        counts = Counter(map(column_key, header))
        return load([name for name in header if counts[column_key(name)] == 1])

    def attempt(columns: Columns) -> ForecastTable:
        return _read(load(_wanted(columns)), columns, lenient, with_every_column)

    try:
        return attempt(columns)
    except Doubt as doubt:
        message = str(doubt)
        with suppress(InputError):
            if found := advice.working(
                doubt, columns, lambda columns: _asked_for(with_every_column(), columns, lenient), attempt
            ):
                is_file = isinstance(source, str | PathLike)
                options = found.as_command(str(source)) if is_file else found.as_arguments()
                message += f"\nIf these are the right columns, this reads it: {options}"
        raise InputError(message) from None


def _wanted(columns: Columns) -> list[str]:
    named = filter(None, (getattr(columns, role) for role in USUAL))
    given = [part for name in named for part in (name, *name.split(","))]
    own_outcomes = [f"{prob}_outcome" for prob in (columns.prob, *USUAL["prob"])]
    usual = [*chain(*USUAL.values()), *PERIOD_NAMES, *CLOCK_NAMES, game_clock.LEAGUE]
    return [*given, *chosen.conditions(columns.where), *own_outcomes, *usual]


def _asked_for(table: Table, columns: Columns, lenient: bool) -> Table:
    if not len(table):
        raise InputError(f"{table.name} has no rows")
    wanted = chosen.conditions(columns.where).items()
    return chosen.matching(
        table.without_totals(), {name: values for name, values in wanted if table.find(name) or not lenient}
    )


def _read(table: Table, columns: Columns, lenient: bool, load: mixtures.Load) -> ForecastTable:
    table = _asked_for(table, columns, lenient)
    found = {role: _find(table, role, getattr(columns, role), lenient) for role in USUAL}
    if not found["prob"]:
        try:
            table.require(USUAL["prob"][0], fix="name the probability's column with --prob")
        except InputError as error:
            raise Doubt(str(error), lambda whole: advice.probabilities(whole, found)) from None
    if not columns.outcome and (own := table.find(f"{found['prob'][0]}_outcome")):  # As prob1_outcome.
        found["outcome"] = (own,)
    found["time"] = _with_period(table, found["time"], columns.time)
    try:
        table, left_out = chosen.scorable(table, found)
        return _assemble(table, found, columns, load, left_out)
    except read.MixedOutcomes as error:
        raise Doubt(str(error), lambda whole: advice.series(whole, found)) from None


def _with_period(table: Table, found: tuple[str, ...], named: str | None) -> tuple[str, ...]:
    """A period and its clock, if they are the time, and otherwise the columns that were `found`."""
    if len(found) > 2:
        raise InputError("--time names one column, or two: a period, then its clock")
    is_chosen = named and (named == NONE or len(found) == 2 or table.find(named))
    if is_chosen and list(map(column_key, found)) != ["clock"]:
        return found
    period, clock = table.find(*PERIOD_NAMES), table.find(*(CLOCK_NAMES[:1] if found else CLOCK_NAMES))
    return (period, clock) if period and clock else found


def _find(table: Table, role: str, name: str | None, lenient: bool) -> tuple[str, ...]:
    if name == NONE and not table.find(name):
        return ()
    if name == ROW and role == "series" and not table.find(name):
        return EACH_ROW
    if name:
        # A key ignores punctuation, so "home,wp" would find home_wp.
        is_list = role in ("series", "time") and name not in table.header
        parts = tuple(part.strip() for part in name.split(",")) if is_list else (name,)
        if not lenient or all(map(table.find, parts)):
            return tuple(table.require(part, fix=f"check --{role}") for part in parts)
    present = [usual for usual in USUAL[role] if table.find(usual)]
    complete = [usual for usual in present if role == "series" and not table.raw(usual).has_nulls()]
    return tuple(complete + present)[:1]


def _assemble(
    table: Table, found: Found, columns: Columns, load: mixtures.Load, left_out: dict[str, int]
) -> ForecastTable:
    names, owner = read.series(table, found["series"])
    p = read.probabilities(table, found["prob"][0], columns.percent)
    time_name = next(reversed(found["time"]), None)
    period: Ints | None
    period_name = None
    if on_clock := len(found["time"]) == 2:
        period = read.periods(table, found["time"][0])
        time, period = game_clock.time_played(table, found["time"][1], columns.countdown, owner, period, p)
        is_dated = False
    else:
        time, is_dated = read.times(table, time_name, columns.countdown)
        period_name = _period_column(table, is_dated)
        period = read.periods(table, period_name) if period_name else None
    if not (is_by_row := found["series"] == EACH_ROW):
        _refuse_guesswork(table, found, columns, time)
    outcome = np.full(len(names), np.nan)
    for name in found["outcome"]:
        outcome = read.outcomes(table, name, read.stated_outcomes(table, name), owner, len(names))

    lengths = np.bincount(owner)
    is_grouped = (owner[1:] >= owner[:-1]).all()
    rows = np.arange(len(p)) if is_grouped else _grouping(owner)
    listed = Paths(p, time, lengths, outcome, period)
    listed = listed if is_grouped else listed.pick(rows, lengths, outcome)
    order = listed.time_order(JUMBLED if on_clock else 0)
    paths = listed if order is None else listed.pick(order, lengths, outcome)
    if time_name and period_name and not is_dated and game_clock.mixes_periods(paths):
        return _assemble(table, found | {"time": (period_name, time_name)}, columns, load, left_out)
    if time_name and not is_by_row:
        mixtures.refuse_mixtures(
            mixtures.Source(table, load, found, is_dated, names, rows), listed, order, paths
        )
    if time_name and columns.countdown is None and not (on_clock or is_dated):
        _refuse_backward(table, time_name, listed, paths)

    is_calendar = is_dated or column_key(time_name or "") == "date"
    start = paths.time[paths.first] if is_calendar else read.start_dates(table, rows[paths.first])
    if start is not None and (np.diff(start) < 0).any():
        by_date = start.argsort(kind="stable")
        paths, names = paths.take(by_date), names[by_date]
    in_seconds = is_dated or bool(re.search("sec|^clock$", column_key(time_name or "")))
    in_seconds |= on_clock and read.is_clock(table, found["time"][1])
    read_as = {role: " and ".join(used) or None for role, used in found.items()}
    return ForecastTable(paths, names, read_as, is_dated, in_seconds, left_out)


def _period_column(table: Table, is_dated: bool) -> str | None:
    """Without a clock beside it, a column of such a name may mean something else, and is then left alone."""
    name = table.find(*(PERIOD_NAMES[:1] if is_dated else PERIOD_NAMES))  # A year has quarters too.
    return name if name and read.are_periods(table, name) else None


def _grouping(owner: Ints) -> Ints:
    """Rows by series, and otherwise in the file's order."""
    return np.sort(owner << 32 | np.arange(len(owner))) & 0xFFFFFFFF


def _refuse_guesswork(table: Table, found: Found, columns: Columns, time: Floats) -> None:
    """Going without a series or a time is safe only if no other column could be the one."""
    used = {column_key(name) for name in chain(*found.values(), ["period", game_clock.LEAGUE])}
    if not (others := ", ".join(name for name in table.header if name and column_key(name) not in used)):
        return
    if not found["time"] and not columns.time:
        raise Doubt(
            f"{table.name}: which of {others[:200]} is the time? "
            f"Name it with --time, or give --time {NONE} to take the rows in order",
            lambda whole: advice.times(whole, found),
        )
    if not found["series"] and not columns.series:
        steps = np.diff(time)
        if not ((steps > 0).all() or (steps < 0).all()):
            raise Doubt(
                f"{table.name}: times repeat, so which of {others[:200]} tells the series apart? "
                f"Name it with --series, or give --series {NONE} for one series, or {ROW} for one a row",
                lambda whole: advice.series(whole, found),
            )


def _refuse_backward(table: Table, time: str, listed: Paths, paths: Paths) -> None:
    if (
        read.is_clock(table, time)
        and read.counts_down(time, None) is None
        and game_clock.direction(listed.time, listed.owner) < 0
    ):
        raise Doubt(
            f"{table.name}: {time} falls from row to row, so it may be the time remaining; "
            "give --countdown if it is, or --no-countdown if the newest row comes first",
            lambda whole: [{"countdown": True}],
        )
    finished = ~np.isnan(paths.outcome)
    if finished.sum() >= 5:
        start, end = ((paths.p[rows] - paths.outcome)[finished] ** 2 for rows in (paths.first, paths.last))
        if start.mean() < 0.03 and end.mean() > 0.1:
            raise Doubt(
                f"{table.name}: these series start at their outcomes and end in doubt, so {time} may be "
                "the time remaining; give --countdown if it is, or --no-countdown",
                lambda whole: [{"countdown": True}],
            )


def shared_series(first: ForecastTable, second: ForecastTable) -> tuple[Paths, Paths] | None:
    """The finished series that both name, unless their outcomes show them to be different events."""
    places = {name: place for place, name in enumerate(second.names)}
    pairs = [(place, places[name]) for place, name in enumerate(first.names) if name in places]
    ours, theirs = np.array(pairs, np.int64).reshape(-1, 2).T
    gap = first.paths.outcome[ours] - second.paths.outcome[theirs]
    finished = ~np.isnan(gap)
    if not finished.any() or gap[finished].any():
        return None
    return first.paths.take(ours[finished]), second.paths.take(theirs[finished])

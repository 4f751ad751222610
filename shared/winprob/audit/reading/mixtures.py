"""Rows that cannot be one path: several series under one name, or a time that starts again.

Read as one path they zigzag, and any forecaster would be called inconsistent.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from winprob.audit.paths import Flags, Floats, Ints, Paths
from winprob.audit.reading import advice
from winprob.audit.reading import columns as read
from winprob.audit.reading.options import NONE, ROW, Change, Doubt, Found
from winprob.tables import Table, column_key

ZIGZAG = 5  # Movement over the square of the range. A martingale's is about 1.
MOSTLY = 0.75
NEARLY_ALL = 0.9
CALMER = 3  # How many times less the rows must move when they are told apart.
MOST_FORECASTERS = 20
FEWEST_TIMES = 6  # To judge from shared times alone.

_FORECASTER_WORDS = r"(?i)model|forecast|source"  # Even if the models changed from year to year.
_PERIOD_WORDS = r"(?i)per|prd|q|half|inning|set|frame|stanza"

Load = Callable[[], Table]


class Source(NamedTuple):
    """Where the paths came from."""

    table: Table
    load: Load  # The table with all its columns.
    found: Found
    is_dated: bool
    names: pl.Series
    rows: Ints  # The table's row for each of the paths', as listed.


def refuse_mixtures(source: Source, listed: Paths, order: Ints | None, paths: Paths) -> None:
    """`paths` are the `listed` ones in time `order`."""
    squares = _steps(paths, paths.p) ** 2
    movement, room = paths.sums(squares), ZIGZAG * _extent(paths, paths.p) ** 2
    tied = _share_most_times(paths)
    restarted = np.zeros(len(paths), bool) if order is None else _are_woven(listed, order, movement)
    if not (suspects := tied | restarted | (movement > room)).any():
        return
    kept = suspects[paths.owner]
    rows = source.rows if order is None else source.rows[order]
    columns = {"owner": paths.owner, "time": paths.time, "p": paths.p, "row": rows}
    frame = pl.DataFrame(columns).filter(kept)
    time = ",".join(source.found["time"])
    unread = _unread_columns(source, frame["row"])
    if column := _separating_column(unread, frame):
        problem = f"{column} tells apart several over the same {time}"
        is_period = read.are_periods(unread, column)
        forecaster = _forecaster(source, column, pl.DataFrame(columns))
        raise _not_one_path(source, suspects, problem, column, is_period, forecaster)
    if restarted.any():
        raise _not_one_path(source, restarted, f"{time} starts again", None, True)
    # With the two sides of a race in turn, half of the movement is within a time.
    zigzags_in_place = movement.sum() > room.sum() and (
        squares[_steps(paths, paths.time) == 0].sum() > 0.4 * movement.sum()
    )
    if zigzags_in_place or _differ_more_than_they_move(frame.filter(tied[paths.owner[kept]])):
        raise _not_one_path(source, suspects, f"several share each {time}, and differ", None, False)


def _forecaster(source: Source, column: str, frame: pl.DataFrame) -> str | None:
    """One of the column's values, if they name forecasters: a few, each of whom forecasts every series.

    The two sides of a race do too, but their chances add up to about 1.
    """
    rows = frame.with_columns(label=_unread_columns(source, frame["row"]).text(column))
    count = rows["label"].n_unique()
    each = rows.group_by("owner").agg(pl.col("label").n_unique())["label"]
    times = rows.group_by("owner", "time").agg(total=pl.col("p").sum())
    are_sides = times.select(((pl.col("total") - 1).abs() < 1 - NEARLY_ALL).mean()).item() > MOSTLY
    is_everywhere = (each == count).sum() > MOSTLY * len(each) or re.search(_FORECASTER_WORDS, column)
    return rows["label"][0] if count <= MOST_FORECASTERS and is_everywhere and not are_sides else None


def _not_one_path(
    source: Source,
    which: Flags,
    problem: str,
    column: str | None,
    is_period: bool,
    forecaster: str | None = None,
) -> Doubt:
    series, time = source.found["series"], source.found["time"]
    whose = f" of {source.names[int(which.argmax())][:100]!r}" if series else ""
    named = ",".join([*series, column or ""])
    fixes = [f"--series {named}" if column else "--series A,B with all that names a series"]
    if may_be_period := is_period and len(time) == 1 and not source.is_dated:
        fixes.append(f"--time {column or 'A'},{time[0]} if {column or 'A'} is the period")
    if forecaster:
        fixes.append(f"--where {column}={forecaster} for one of them")
    if not column:
        fixes.append("--time none to take the rows in order")

    def changes(table: Table) -> Iterator[Change]:
        if column and may_be_period and re.search(_PERIOD_WORDS, column):
            yield {"time": f"{column},{time[0]}"}
        if forecaster:
            yield {"where": [f"{column}={forecaster}"]}
        if column:
            yield {"series": named}
        yield from (change for change in advice.series(table, source.found) if change["series"] != ROW)
        yield from (
            change for change in advice.times(table, source.found) if change.get("time", NONE) != NONE
        )

    return Doubt(
        f"{source.table.name}: the rows{whose} are not one path: {problem}. Give {', or '.join(fixes)}",
        changes,
    )


def _steps(paths: Paths, values: Floats) -> Floats:
    """From each row to the next of its series."""
    steps = np.diff(values, append=0)
    steps[paths.last] = 0
    return steps


def _extent(paths: Paths, values: Floats) -> Floats:
    return np.maximum.reduceat(values, paths.first) - np.minimum.reduceat(values, paths.first)


def _share_most_times(paths: Paths) -> Flags:
    """The series that have different forecasts at one time, for most of their times."""
    is_new = np.append(True, paths.time[1:] != paths.time[:-1])
    is_new[paths.first] = True
    starts = np.flatnonzero(is_new)
    times = np.diff(starts.searchsorted(paths.first), append=len(starts))
    if not (paths.lengths >= times * (1 + MOSTLY)).any():
        return np.zeros(len(paths), bool)
    differs = np.maximum.reduceat(paths.p, starts) > np.minimum.reduceat(paths.p, starts)
    shared = np.bincount(paths.owner[starts], differs, len(paths))
    return (times > 1) & (shared >= MOSTLY * times)


def _are_woven(listed: Paths, order: Ints, movement: Floats) -> Flags:
    """The series that are listed as a few passes over the same times, which sorting weaves together."""
    steps = _steps(listed, listed.time)
    mostly_rises = listed.sums(steps > 0) >= listed.sums(steps < 0)
    is_restart = np.where(mostly_rises[listed.owner], steps < 0, steps > 0)
    passes = (is_restart.cumsum() - is_restart)[order].astype(float)
    restarts, switches = listed.sums(is_restart), listed.sums(_steps(listed, passes) != 0)
    is_orderly = restarts <= (1 - MOSTLY) * listed.lengths
    moves_more = movement > 1.5 * listed.sums(_steps(listed, listed.p) ** 2)
    are_woven: Flags = is_orderly & moves_more & (switches > 2 * restarts)  # A late row makes two.
    return are_woven


def _unread_columns(source: Source, rows: pl.Series) -> Table:
    """Some rows of the plain columns that the audit has no use for."""
    header, used = source.table.header, set(map(column_key, chain(*source.found.values())))
    table = source.load()
    table = table.take(table.records.search_sorted(source.table.records.gather(rows)).to_numpy())
    plain = [key for key, dtype in table.frame.schema.items() if not (dtype.is_nested() or dtype.is_object())]
    return replace(table, header=[name for name in header if column_key(name) in set(plain) - used])


def _separating_column(unread: Table, frame: pl.DataFrame) -> str | None:
    """The column that best splits into paths the rows that `frame` holds in order."""
    step, owner, label = pl.col("p").diff() ** 2, pl.col("owner"), pl.col("label")
    movement, times = frame.select(step.over(owner).sum(), pl.struct(owner, "time").n_unique()).row(0)
    candidates = []
    for name in unread.header:
        cells = unread.frame[column_key(name)].cast(pl.String, strict=False)
        labelled = frame.with_columns(label=cells.rank("dense").fill_null(0))
        parts, switches, slots = labelled.select(
            parts=pl.struct(owner, label).n_unique(),
            switches=(label != label.shift()).over(owner).sum(),
            slots=pl.struct(owner, label, "time").n_unique(),
        ).row(0)
        if switches < parts:  # Its values only follow one another.
            continue
        left = labelled.select(step.over(owner, label).sum()).item()
        # A score or a price follows the forecast, and so calms it too, but in many short parts.
        calms = left * CALMER < movement and len(frame) / parts >= 2 * parts / frame["owner"].n_unique()
        # Forecasters who nearly agree move no less apart, but each of them has a row at nearly every time.
        grid = labelled.group_by(owner).agg(label.n_unique() * pl.col("time").n_unique())["label"].sum()
        if calms or (slots > times and slots >= NEARLY_ALL * max(len(frame), int(grid))):
            is_number = cells.cast(pl.Float64, strict=False).count() > 0
            candidates.append((is_number, parts, left, name))
    return min(candidates, key=lambda candidate: candidate[:3])[-1] if candidates else None


def _differ_more_than_they_move(frame: pl.DataFrame) -> bool:
    """One path's forecasts at one time differ by about as much as their mean moves to the next."""
    p = pl.col("p")
    times = frame.group_by("owner", "time", maintain_order=True).agg(p.mean(), spread=p.max() - p.min())
    wider = times.select(pl.col("spread") > CALMER * p.diff().abs().over("owner")).to_series().drop_nulls()
    return len(wider) >= FEWEST_TIMES and wider.sum() >= MOSTLY * len(wider)

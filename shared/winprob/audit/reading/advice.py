"""The columns that a table's probability, time and series are likeliest to be.

They are only ever offered, in a command that has been tried: the audit never goes by a guess.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

import polars as pl

from winprob.audit.reading import columns as read
from winprob.audit.reading.options import NONE, ROW, Change, Columns, Doubt, Found
from winprob.errors import InputError
from winprob.tables import Table, column_key

MOST_TRIES = 12
MOST_ROWS_TRIED = 10_000_000  # Over all the tries.
MOST_PARTS = 5  # Columns in the name of a series.
LONG_RUN = 10  # Rows.
FEW_MORE = 1.25  # A column that makes no more series than this describes them, as a year does a candidate.

# In order of preference.
_PROB_WORDS = ("prob|wp|chance", "win|p_|_p$|forecast|pred", "close|price|pct|percent")
_TIME_WORDS = (
    "forecast|model|stamp|_ts$|^ts$|remain|left|elapsed",
    "time|date|sec|min|clock|day|week|step|play|round",
)
_SEASON_WORDS = r"(?i)season|year|cycle"  # No event runs through two, whatever their outcomes.
_LABEL_WORDS = rf"{_SEASON_WORDS}|id$|week|round|district|number|^game|^match"
_OUTCOME_WORDS = r"(?i)outcome|result|won|winner|actual"


def working(
    doubt: Doubt, columns: Columns, whole: Callable[[Columns], Table], attempt: Callable[[Columns], object]
) -> Columns | None:
    """The first options that `attempt` accepts, following each doubt to the next."""
    tried = {columns.as_arguments()}
    most = min(MOST_TRIES, max(MOST_ROWS_TRIED // max(len(whole(columns)), 1), 2))

    def settled(doubt: Doubt, columns: Columns) -> Columns | None:
        for other in map(columns.changed, doubt.changes(whole(columns))):
            if other.as_arguments() in tried or len(tried) > most:
                continue
            tried.add(other.as_arguments())
            with suppress(InputError):
                try:
                    attempt(other)
                    return other
                except Doubt as further:
                    if found := settled(further, other):
                        return found
        return None

    return settled(doubt, columns)


def probabilities(table: Table, found: Found) -> list[Change]:
    ranked = []
    for name in _unread(table, found):
        with suppress(InputError):
            values, rank = table.numbers(name, percent=True).drop_nulls(), _rank(name, _PROB_WORDS)
            highest = 100 if rank < len(_PROB_WORDS) else 1 + read.ROUNDING
            if values.is_between(-read.ROUNDING, highest).all() and not values.is_in([0.0, 1.0]).all():
                ranked.append((rank, name))
    return [{"prob": name} for _, name in sorted(ranked, key=lambda each: each[0])]


def times(table: Table, found: Found) -> Iterator[Change]:
    ranked = []
    for name in _unread(table, found):
        with suppress(InputError):
            if (rank := _rank(name, _TIME_WORDS)) < len(_TIME_WORDS):
                read.times(table, name, None)
                ranked.append((table.raw(name).n_unique() == 1, rank, -table.raw(name).n_unique(), name))
    yield from ({"time": name} for *_, name in sorted(ranked))
    yield {"series": ROW} if _may_be_an_event_a_row(table, found) and not found["series"] else {"time": NONE}
    yield {"time": NONE}


def series(table: Table, found: Found) -> Iterator[Change]:
    """Columns are added until each series has one outcome, and few rows that share a time."""
    labels = {name: cells for name in _unread(table, found) if (cells := _label(table, name)) is not None}
    chosen = list(found["series"])
    named = labels | {name: table.raw(name) for name in chosen}
    frame = pl.DataFrame(
        {
            "time": pl.DataFrame(list(map(table.raw, found["time"])) or [table.records]).hash_rows(),
            "outcome": table.text(found["outcome"][0]) if found["outcome"] else None,
            **{f"_{name}": cells for name, cells in named.items()},
        }
    )

    def faults(names: list[str]) -> tuple[int, int, int]:
        """The rows that share a time, those in a series with two outcomes, and the number of series."""
        groups = frame.group_by([f"_{name}" for name in names] or pl.lit(0)).agg(
            shared=pl.len() - pl.col("time").n_unique(),
            mixed=pl.len() * (pl.col("outcome").drop_nulls().n_unique() > 1),
        )
        return int(groups["shared"].sum()), int(groups["mixed"].sum()), len(groups)

    shared, mixed, count = faults(chosen)
    while len(chosen) < MOST_PARTS:
        trials = {name: faults([*chosen, name]) for name in labels if name not in chosen}
        better = {
            name: (after[2] > count * FEW_MORE, after[1], after[0], after[2])
            for name, after in trials.items()
            if after[1] < mixed
            or (count == 1 and after[0] < shared)
            or (count < after[2] and (after[2] <= count * FEW_MORE or re.search(_SEASON_WORDS, name)))
        }
        if not better:
            break
        chosen.append(best := min(better, key=better.__getitem__))
        shared, mixed, count = trials[best]
    if chosen and not mixed and 2 * count <= len(table):
        keys = list(map(column_key, table.header))
        yield {"series": ",".join(sorted(chosen, key=lambda name: keys.index(column_key(name))))}
    if _may_be_an_event_a_row(table, found):
        yield {"series": ROW}


def _may_be_an_event_a_row(table: Table, found: Found) -> bool:
    """Not if the outcomes come in long runs, as those of one event's rows do."""
    return any(len(table) <= LONG_RUN * len(table.raw(name).rle()) for name in found["outcome"])


def _unread(table: Table, found: Found) -> list[str]:
    used = set(map(column_key, chain(*found.values())))
    names = [name for name in table.header if table.find(name) and column_key(name) not in used]
    return [name for name in names if not table.frame[column_key(name)].dtype.is_nested()]


def _rank(name: str, words: tuple[str, ...]) -> int:
    return next((rank for rank, some in enumerate(words) if re.search(some, name, re.IGNORECASE)), len(words))


def _label(table: Table, name: str) -> pl.Series | None:
    """The column, if it could be part of a series' name. A score or a price could not."""
    if "," in name or re.search(_OUTCOME_WORDS, name):
        return None
    cells = table.text(name)
    is_number = 2 * cells.cast(pl.Float64, strict=False).count() > cells.count()
    may_name = 2 * cells.n_unique() <= len(cells) and (not is_number or re.search(_LABEL_WORDS, name))
    return cells if may_name else None

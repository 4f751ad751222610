"""The rows that are audited: those that were asked for, less those that cannot be scored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from winprob.audit.reading import columns as read
from winprob.audit.reading.options import Found
from winprob.errors import InputError
from winprob.tables import Table, column_key

MOST_VALUES_SHOWN = 12


def as_conditions(where: Mapping[str, object] | Sequence[str]) -> list[str]:
    """As the command spells them."""
    if not isinstance(where, Mapping):
        return [where] if isinstance(where, str) else list(where)
    return [
        f"{column}={value}"
        for column, values in where.items()
        for value in (values if isinstance(values, list | tuple | set | range) else [values])
    ]


def conditions(where: Sequence[str]) -> dict[str, list[str]]:
    """The values that each column may have."""
    names: dict[str, str] = {}
    values = defaultdict(list)
    for condition in where:
        column, equals, value = condition.partition("=")
        if not (equals and column.strip()) or column.endswith(("!", "<", ">")):
            raise InputError(f"--where is {condition!r}; give COLUMN=VALUE, such as model=deluxe")
        values[names.setdefault(column_key(column), column.strip())].append(value.strip())
    return dict(values)


def matching(table: Table, wanted: dict[str, list[str]]) -> Table:
    """Letter case does not count, and 2022 is 2022.0."""
    for name, values in wanted.items():
        cells = table.text(table.require(name, fix="check --where")).fill_null("")
        distinct = cells.unique(maintain_order=True)
        is_wanted = pl.repeat(False, len(distinct), eager=True)
        for value in values:
            matches = _comparable(distinct) == _comparable(pl.Series([value]))[0]
            if not matches.any():
                shown = ", ".join(repr(cell[:40]) for cell in distinct[:MOST_VALUES_SHOWN])
                more = ", ..." * (len(distinct) > MOST_VALUES_SHOWN)
                raise InputError(f"{table.name}: no row has {name}={value}; it has {shown}{more}")
            is_wanted |= matches
        table = table.filter(cells.is_in(distinct.filter(is_wanted).implode()))
    return table


def _comparable(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFC").str.to_lowercase().str.replace(r"^(-?)0*(\d+)(\.0*)?$", "$1$2")


def scorable(table: Table, found: Found) -> tuple[Table, dict[str, int]]:
    """Without rows that have no probability, or series that were drawn. With how many there were of each."""
    prob, outcome = found["prob"][0], next(iter(found["outcome"]), None)
    is_missing = table.numbers(prob, percent=True).is_null().to_numpy()
    stated = read.stated_outcomes(table, outcome) if outcome else np.full(len(table), np.nan)
    is_drawn, drawn = stated == read.DRAW, 0
    if not (is_missing.any() or is_drawn.any()):
        return table, {"rows_without_probability": 0, "drawn_series": 0}
    is_named = pl.DataFrame(table.text(name).is_not_null() for name in found["series"] if table.find(name))
    if is_named.width:  # A note below the table is in no series.
        keep = pl.Series(~is_missing) | is_named.select(pl.any_horizontal(pl.all())).to_series()
        table, stated, is_drawn = table.filter(keep), stated[keep], is_drawn[keep]
    count, is_missing = int(is_missing.sum()), is_missing[keep] if is_named.width else is_missing
    if outcome and len(table):  # The only row that states it may be one of those that go.
        names, owner = read.series(table, found["series"])
        outcomes = read.outcomes(table, outcome, stated, owner, len(names))
        is_drawn, drawn = (outcomes == read.DRAW)[owner], int((outcomes == read.DRAW).sum())
        table = table.with_column(outcome, pl.Series(outcomes[owner], nan_to_null=True))
    table = table.filter(pl.Series(~(is_missing | is_drawn)))
    if not len(table):
        cause = "every series was drawn" if drawn else f"{prob} is empty on every row"
        raise InputError(f"{table.name}: {cause}, so there is nothing to audit")
    return table, {"rows_without_probability": count, "drawn_series": drawn}


def left_out_sentence(left_out: dict[str, int]) -> str:
    """Empty if nothing was."""
    rows, drawn = left_out["rows_without_probability"], left_out["drawn_series"]
    parts = [f"{rows:,} row{'s' * (rows > 1)} with no probability"] * bool(rows)
    parts += [f"{drawn:,} drawn series"] * bool(drawn)
    return f"Left out: {' and '.join(parts)}." if parts else ""

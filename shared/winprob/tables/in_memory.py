"""Tables that a Python program already holds."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from winprob.errors import InputError


@runtime_checkable
class NamedColumns(Protocol):
    """A pandas frame, or a dictionary of columns."""

    def keys(self) -> Any: ...
    def items(self) -> Any: ...


Frame = pl.DataFrame | pl.LazyFrame | NamedColumns


def are_rows(given: Any) -> bool:
    """Whether it is a list with a dictionary for each row, and not one for each table."""
    first = given[0] if isinstance(given, list) and given else None
    return isinstance(first, Mapping) and any(isinstance(cell, str | int | float) for cell in first.values())


def as_polars(frame: Any, name: str) -> pl.LazyFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy()
    if are_rows(frame) and all(isinstance(row, Mapping) for row in frame):
        frame = {title: [row.get(title) for row in frame] for title in dict.fromkeys(chain(*frame))}
    if not isinstance(frame, NamedColumns):
        raise InputError(
            f"{name} must be a path, a frame or a dictionary of columns, not {type(frame).__name__}"
        )
    index: Any = getattr(frame, "index", None)  # pandas keeps some columns there.
    levels = {title: index.get_level_values(title) for title in getattr(index, "names", ()) if title}
    columns = levels | dict(frame.items())
    if len(set(titles := list(frame.keys()))) < len(titles):
        raise InputError(f"{name} has two columns named {max(titles, key=titles.count)!r}; rename one")
    return pl.DataFrame([_column(name, str(title), cells) for title, cells in columns.items()]).lazy()


def _column(name: str, title: str, cells: Any) -> pl.Series:
    """By way of numpy, since polars reads a pandas frame only with pyarrow installed."""
    has_lists = isinstance(cells, list) and list in set(map(type, cells))
    array = np.fromiter(cells, object) if has_lists else np.asarray(cells)
    if not array.ndim:
        raise InputError(f"{name}: {title} must be a column of values, not one value")
    if array.dtype != object:
        array = array.astype(f"{array.dtype.kind}8[us]") if array.dtype.kind in "mM" else array
        return pl.Series(title, array, nan_to_null=True)
    text = pl.Series(title, list(map(str, array)), pl.String)
    return text.replace(["None", "nan", "<NA>", "NaT"], None)

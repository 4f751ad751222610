"""How a table of forecasts is to be read, and the error for when that is in doubt."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from winprob.errors import InputError
from winprob.tables import Table

NONE = "none"  # As a column's name: the table has no such column.
ROW = "row"  # As the series: each row is one.
EACH_ROW = ("each row",)  # What is then found in place of its columns.

Found = dict[str, tuple[str, ...]]  # The columns that are read as the series, time, prob and outcome.
Change = dict[str, Any]  # To some fields of `Columns`.


@dataclass(frozen=True)
class Columns:
    """Which columns and rows to read. None looks for one of the usual names.

    `series` can be several, as in "state,party", and `time` a period and then its clock, as in "half,secs".
    """

    series: str | None = None
    time: str | None = None
    prob: str | None = None
    outcome: str | None = None
    percent: bool | None = None  # Whether probabilities run to 100.
    countdown: bool | None = None  # Whether the time is what remains.
    where: Sequence[str] = ()  # Each is COLUMN=VALUE. A row must have one of each column's values.

    def changed(self, change: Change) -> "Columns":
        return replace(replace(self, **change), where=(*self.where, *change.get("where", ())))

    def as_command(self, file: str) -> str:
        words = ["winprob", "audit", file]
        for option, value in asdict(self).items():
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            elif value:
                for one in [value] if isinstance(value, str) else value:
                    words += [f"--{option}={one}"] if one.startswith("-") else [f"--{option}", one]
        return shlex.join(words)

    def as_arguments(self) -> str:
        given = asdict(self) | {"where": list(self.where) or None}
        return ", ".join(f"{name}={value!r}" for name, value in given.items() if value is not None)


class Doubt(InputError):
    """Other options may read the table. `changes` gives them, best first, from all the table's columns."""

    def __init__(self, message: str, changes: Callable[[Table], Iterable[Change]]) -> None:
        super().__init__(message)
        self.changes = changes

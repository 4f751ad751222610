"""Each row's time as one rising number, from whichever kind of time the table has."""

import re
from typing import NamedTuple

from winprob.audit.paths import Floats, Ints
from winprob.audit.reading import columns as read
from winprob.audit.reading import game_clock, wall_clock
from winprob.audit.reading.naming import PERIOD_NAMES
from winprob.tables import Table, column_key


class Timing(NamedTuple):
    columns: tuple[str, ...]  # Those that were read.
    time: Floats
    period: Ints | None
    in_seconds: bool  # Otherwise the unit is not known.
    on_clock: bool = False  # From a period and its clock.
    is_dated: bool = False  # Seconds since 1970.
    is_calendar: bool = False  # The times of different series can be compared.
    period_name: str | None = None  # A column of periods that was not read as part of the time.


def read_timing(
    table: Table, names: tuple[str, ...], countdown: bool | None, owner: Ints, p: Floats
) -> Timing:
    name = next(reversed(names), None)
    key = column_key(name or "")
    says_seconds = bool(re.search("sec|^clock$", key))
    if len(names) == 2 and not read.is_date(table, names[0]):
        time, quarter = game_clock.time_played(
            table, names[1], countdown, owner, read.periods(table, names[0]), p
        )
        return Timing(names, time, quarter, says_seconds or read.is_clock(table, names[1]), on_clock=True)
    may_be_time_of_day = len(names) == 1 and not countdown
    if (
        may_be_time_of_day
        and not table.find(*PERIOD_NAMES)
        and wall_clock.needs_dates(table, names[0], owner)
    ):
        names = ("date", *names)
    if len(names) == 2 or (may_be_time_of_day and wall_clock.is_certain(table, names[0], owner)):
        time, is_dated, is_calendar = wall_clock.instants(table, names, owner), True, len(names) == 2
    else:
        time, is_dated = read.times(table, name, countdown)
        is_calendar = is_dated or key == "date"
    period_name = _period_column(table, is_dated)
    period = read.periods(table, period_name) if period_name else None
    return Timing(names, time, period, is_dated or says_seconds, False, is_dated, is_calendar, period_name)


def _period_column(table: Table, is_dated: bool) -> str | None:
    """Without a clock beside it, a column of such a name may mean something else, and is then left alone."""
    name = table.find(*(PERIOD_NAMES[:1] if is_dated else PERIOD_NAMES))  # A year has quarters too.
    return name if name and read.are_periods(table, name) else None

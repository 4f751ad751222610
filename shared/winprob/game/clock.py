"""How a game clock is written, by a feed, a scoreboard or a person."""

import re
from functools import lru_cache

from winprob.errors import InputError

_FRACTION = r"(?:[.,][0-9]{1,20})"
_UNDER_A_MINUTE = rf"([0-5]?[0-9]{_FRACTION}?)"
_SECONDS = rf"([0-9]{{1,4}}{_FRACTION}?|{_FRACTION})"
# Each gives the minutes, then the seconds.
_SPELLINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"([0-9]{{0,4}}):{_UNDER_A_MINUTE}",
        rf"(?:PT)?([0-9]{{1,4}})M(?:{_UNDER_A_MINUTE}S?)?",
        rf"(?:PT)?(){_SECONDS}S?",
    )
)


@lru_cache(maxsize=8192)
def clock_seconds(text: str) -> float:
    """The seconds in 11:47, 0:01.4, :18, 0:18,5, 16.4 or PT11M47.00S.

    Anything else raises `InputError`, a `ValueError`. The caller checks the period's length.
    """
    for spelling in _SPELLINGS:
        if parts := spelling.fullmatch(text.strip()):
            minutes, seconds = parts[1] or "0", parts[2] or "0"
            return round(int(minutes) * 60 + float(seconds.replace(",", ".")), 3)
    raise InputError(f"the clock is {text[:30]!r}, not a time like 11:47, 0:01.4 or 16.4")

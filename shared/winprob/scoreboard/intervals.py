"""The clock that a board counts down between periods, under the number of the last period or the next."""

from collections.abc import Sequence

from msgspec import Struct

from winprob.game.ending import clock_has_run
from winprob.game.plays import Play
from winprob.game.rules import LAST_POSSESSION_S, period_length
from winprob.scoreboard.jumps import ONE_BASKET
from winprob.scoreboard.reading import LEAP_S, Reading, gains, score

SCORELESS_S = 120  # A period that is first seen this far in, with no points yet, has not begun.

_BEFORE_THE_GAME = Play("", 0, 0.0)


class Countdown(Struct, frozen=True, array_like=True, gc=False):
    period: int
    clock: float
    corrected: bool = False  # The score has changed once during it. A second basket means play.


def countdown_of(reading: Reading, rows: Sequence[Play], running: Countdown | None) -> Countdown | None:
    """The countdown that `reading` belongs to, or None if it is play. `running` is the one before it."""
    play, last = reading.play, rows[-1] if rows else _BEFORE_THE_GAME
    points = sum(gains(last, play))
    goes_on = running is not None and running.period == play.period and play.clock <= running.clock
    if reading.overlong:
        return Countdown(play.period, play.clock)
    if last.clock > LAST_POSSESSION_S or abs(points) > ONE_BASKET:
        return None
    if play.period == last.period + 1:
        skipped = period_length(play.period) - play.clock
        # A basket at the horn is often entered after the period's number has been changed.
        is_idle = (points <= 0 and (goes_on or skipped >= SCORELESS_S)) or play.clock == 0
        return Countdown(play.period, play.clock) if is_idle else None
    if play.period != last.period or not (goes_on or _restarts(play, rows)):
        return None
    corrected = running is not None and running.corrected
    return None if corrected and points > 0 else Countdown(play.period, play.clock, corrected or points > 0)


def _restarts(play: Play, rows: Sequence[Play]) -> bool:
    """Whether the clock of a period that has run out begins again, rather than being put back."""
    if play.clock - rows[-1].clock <= LEAP_S or not clock_has_run(rows):
        return False
    later = rows[-1]
    for row in reversed(rows):
        if row.period != play.period or score(row) != score(rows[-1]):
            break
        if row.clock >= play.clock:  # It is back where it stood before it leapt to the end.
            return not (row.clock - play.clock <= LEAP_S < row.clock - later.clock)
        later = row
    return True

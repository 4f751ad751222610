"""The clock that a board counts down between periods, under the number of the last period or the next."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from winprob.game.ending import clock_has_run
from winprob.game.plays import Play
from winprob.game.rules import ONE_BASKET, Rules
from winprob.scoreboard.reading import LEAP_S, Reading, gains, is_ticking, score

SHORTEST_S = 59  # No interval is under a minute, and a board may be first heard a second into it.
SCORELESS_S = 120  # A period that is first seen this far in, with no points yet, has not begun.
LONGEST_BREAK_S = 240  # Between quarters.
HALF_TIME_S = 900

_BEFORE_THE_GAME = Play("", 0, 0.0)


class Countdown(Struct, frozen=True, array_like=True, gc=False):
    period: int
    began: float  # Its first clock, and its latest.
    clock: float
    corrected: bool = False  # The score has changed once during it. A second basket means play.


def countdown_of(
    reading: Reading, rows: Sequence[Play], running: Countdown | None, rules: Rules
) -> Countdown | None:
    """The countdown that `reading` belongs to, or None if it is play. `running` is the one before it."""
    play, last = reading.play, rows[-1] if rows else _BEFORE_THE_GAME
    points = sum(gains(last, play))
    goes_on = running is not None and running.period == play.period and play.clock <= running.clock
    countdown = (
        replace(running, clock=play.clock)
        if running and goes_on
        else Countdown(play.period, play.clock, play.clock)
    )
    skipped = rules.period_length(play.period) - play.clock
    if reading.overlong:
        return replace(countdown, began=math.inf)
    if play.period == last.period and last.clock == rules.period_length(last.period):
        # A long countdown passes through the period's length. A short one can begin after the clock is reset.
        return countdown if points <= 0 and (goes_on or _shows_a_break(play, rules)) else None
    if not points and skipped >= 4 * SCORELESS_S and _is_long_half_time(play, rows, rules):
        return countdown
    if not _has_run_out(last, rows, rules) or abs(points) > ONE_BASKET:
        return None
    if play.period == last.period + 1:
        if points <= 0:
            return countdown if goes_on or skipped >= SCORELESS_S else None
        # A basket at the horn is often entered after the period's number has been changed.
        return countdown if play.clock == 0 or (goes_on and skipped >= (1 + points) * SCORELESS_S) else None
    if (
        play.period != last.period
        or play.clock <= last.clock
        or not (goes_on or _restarts(play, rows, rules))
    ):
        return None
    if points <= 0:
        return countdown
    # An early basket on a clock that was set for the next period is that period's, under the old number.
    lengths = rules.period_length(play.period), rules.period_length(play.period + 1)
    is_early = any(length - SCORELESS_S <= play.clock <= countdown.began <= length for length in lengths)
    return None if is_early or countdown.corrected else replace(countdown, corrected=True)


def _shows_a_break(play: Play, rules: Rules) -> bool:
    """Whether a clock that has just been reset has leapt to the length of a break."""
    longest = HALF_TIME_S if rules.period_s > HALF_TIME_S else LONGEST_BREAK_S
    return play.period <= rules.periods and SHORTEST_S <= play.clock <= longest


def _is_long_half_time(play: Play, rows: Sequence[Play], rules: Rules) -> bool:
    """One as long as a half looks like a second half in which nobody scores, and would end the game."""
    if not rows or not play.period == rows[-1].period == rules.half + 1 == rules.periods:
        return False
    first = rows[bisect_left(rows, play.period, key=lambda row: row.period)]
    return first.clock >= rules.period_s - LEAP_S and score(first) == score(play)


def _has_run_out(last: Play, rows: Sequence[Play], rules: Rules) -> bool:
    """A board that ticks shows 0:00. Any other source can stop at the period's last play."""
    return last.clock == 0 or (last.clock <= rules.last_possession_s and not is_ticking(rows, rules))


def _restarts(play: Play, rows: Sequence[Play], rules: Rules) -> bool:
    """Whether the clock of a period that has run out begins again, rather than being put back."""
    if play.clock - rows[-1].clock <= LEAP_S or not clock_has_run(rows, rules):
        return False
    scoreless = list(takewhile(lambda row: score(row) == score(rows[-1]), reversed(rows)))
    if scoreless[-1].period < play.period:  # Nobody has scored in this period, so it has not been played.
        return False
    for later, row in pairwise(scoreless):
        if row.clock >= play.clock:
            has_leapt = row.clock - play.clock <= LEAP_S < row.clock - later.clock
            return play.clock >= SHORTEST_S and not has_leapt
    return True

"""When each play of a replayed game is due, in seconds of real time from its tip-off."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from winprob.game.plays import Play
from winprob.game.rules import Rules

# Where a feed has no times: these make a game of 48 minutes last about two hours and a quarter.
REAL_S_PER_GAME_S = 2.4
BREAK_S = 150
HALF_TIME_S = 900
# A longer gap is a wrong time or a power cut, and would be taken for a stall.
LONGEST_GAP_S = 240


def offsets(plays: Sequence[Play], rules: Rules) -> list[float]:
    """They never fall, though feeds' times and clocks do."""
    timed = all(play.time is not None for play in plays) and len({play.time for play in plays}) > 1
    moments = accumulate((play.time or 0 if timed else _by_the_clock(play, rules) for play in plays), max)
    gaps = (
        min(later - earlier, HALF_TIME_S if before.period <= rules.half < play.period else LONGEST_GAP_S)
        for (earlier, before), (later, play) in pairwise(zip(moments, plays, strict=True))
    )
    return list(accumulate(gaps, initial=0.0))[: len(plays)]


def plays_before(plays: Sequence[Play], period: int, clock: float) -> int:
    """How many plays come before this moment of the game."""
    later = (k for k, play in enumerate(plays) if (play.period, -play.clock) >= (period, -clock))
    return next(later, len(plays))


def _by_the_clock(play: Play, rules: Rules) -> float:
    breaks = BREAK_S * (play.period - 1) + (HALF_TIME_S - BREAK_S) * (play.period > rules.half)
    return float(rules.elapsed(play.period, play.clock)) * REAL_S_PER_GAME_S + breaks

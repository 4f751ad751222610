"""Changes of score that basketball cannot produce: a mistyped number, swapped sides, a cleared board."""

from winprob.game.plays import Play
from winprob.game.rules import ONE_BASKET
from winprob.scoreboard.reading import follows, gains, played, score

MOST_TAKEN_AWAY = 5  # By a correction.
MOST_AT_ONE_STOPPAGE = 7
CONFIRMING_S = 10  # An operator sees a slip and mends it sooner than this.


def most_points(seconds: float) -> float:
    """More than one side has scored in so much game time, in the NBA games of 2013 to 2025."""
    return min(MOST_AT_ONE_STOPPAGE + seconds / 4, 2 * MOST_AT_ONE_STOPPAGE + seconds / 10)


def is_jump(before: Play, after: Play, seconds: float = 0) -> bool:
    """`seconds` is how long there was to score in, if that is more than the two clocks say."""
    home, away = score(before)
    change = gains(before, after)
    if min(change) >= 0 and max(change) <= ONE_BASKET:
        return False
    is_swapped = score(after) == (away, home) and abs(home - away) > ONE_BASKET
    is_cleared = score(after) == (0, 0) and home + away > ONE_BASKET
    most = most_points(max(seconds, played(after) - played(before)))
    return is_swapped or is_cleared or min(change) < -MOST_TAKEN_AWAY or max(change) > most


def continues(before: Play, after: Play) -> bool:
    return follows(before, after) and not is_jump(before, after)


def has_stood(first: Play, latest: Play) -> bool:
    """Whether the game clock has run on since a jump, for long enough to believe it."""
    seconds = played(latest) - played(first)
    return seconds >= CONFIRMING_S or (seconds > 0 and latest.clock == 0)

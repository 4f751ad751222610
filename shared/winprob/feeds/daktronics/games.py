"""Which game a console is showing. It never says, and it shows one after another."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from winprob.feeds.daktronics.record import Shown
from winprob.game.ending import is_all_but_over
from winprob.game.plays import Side
from winprob.game.rules import ONE_BASKET, Rules
from winprob.scoreboard.jumps import MOST_TAKEN_AWAY

LONGEST_PAUSE_S = 3 * 3600  # A game that has had no point for so long is not the one on the console.

Whose = Literal["this game", "next game", "neither"]


class Progress(Struct, frozen=True, gc=False):
    """How far a game had got at its last point. Clearing the console does not take that back."""

    period: int
    points: int  # Of both sides.
    at: float
    clock: float  # The lowest that the period has shown since.
    is_over: bool = False


def period_of(shown: Shown, last: int | None) -> int | None:
    """A blank period is the first at 0-0, and otherwise the `last` that the game had."""
    return shown.period or (last if any(shown.score) else 1)


def begins_a_game(shown: Shown, period: int, before: Shown | None, rules: Rules, *, follows: bool) -> bool:
    """Whether this can be a game's first reading. One that `follows` another must not take its score."""
    if not any(shown.score):
        return period == 1
    gains = [new - old for new, old in zip(shown.score, (before or shown).score, strict=True)]
    is_basket = min(gains) == 0 and 0 < max(gains) <= ONE_BASKET
    is_left_over = period >= rules.periods and shown.clock == 0
    return not is_left_over and (is_basket or not follows)


def whose(shown: Shown, period: int, progress: Progress, rules: Rules) -> Whose:
    """A console that goes back to the start may be reset by mistake, so only a running clock settles it."""
    points = sum(shown.score)
    if period >= progress.period or points > progress.points:
        return "this game"
    if 2 * points >= progress.points:
        is_being_reset = period == 1 and (progress.is_over or not shown.is_running)
        return "neither" if is_being_reset else "this game"
    is_played_on = shown.clock < rules.period_length(period) if points else progress.is_over and period == 1
    return "next game" if shown.is_running and is_played_on else "neither"


def advanced(progress: Progress | None, shown: Shown, period: int, rules: Rules, now: float) -> Progress:
    points = sum(shown.score)
    if progress is None or points > progress.points:
        progress = Progress(period, points, now, shown.clock)
    elif points < progress.points and shown.is_running and not progress.is_over:
        # Play goes on, so the higher score was a slip. In a later period, 0 is a console being cleared.
        progress = Progress(period, points, now, shown.clock) if all(shown.score) or period == 1 else progress
    if not is_furthest(shown, period, progress):
        return progress
    # A console can be cleared with a little time left, but not while one basket could change the result.
    is_out_of_reach = abs(shown.score[0] - shown.score[1]) > (ONE_BASKET if shown.clock else 0)
    is_over = is_out_of_reach and is_all_but_over(period, shown.clock, rules)
    return replace(progress, clock=shown.clock, is_over=is_over)


def is_furthest(shown: Shown, period: int, progress: Progress) -> bool:
    is_cleared = sum(shown.score) < progress.points - MOST_TAKEN_AWAY
    return period == progress.period and shown.clock <= progress.clock and not is_cleared


def reading_of(shown: Shown, period: int, rules: Rules) -> dict[str, float | Side]:
    """The fields of a reading in winprob's own format."""
    fields: dict[str, float | Side | None] = {
        "period": period,
        "clock": shown.clock,
        "shot_clock": shown.shot_clock,
        # Where the sides take held balls in turn, the light shows whose turn it is.
        "ball": None if rules.arrow else shown.possession,
    }
    for name, pair in (("score", shown.score), ("fouls", shown.fouls), ("timeouts", shown.timeouts)):
        fields[f"home_{name}"], fields[f"away_{name}"] = pair
    return {name: value for name, value in fields.items() if value is not None}

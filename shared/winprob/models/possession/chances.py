"""Reading real games as the process sees them: as chances."""

from typing import NamedTuple

import numpy as np

from winprob.game.state import AFTER_TWO, BREAK, FREE_THROWS, LIVE, REBOUND, SIDE_OUT, STEAL
from winprob.models.history import FOULS, KINDS
from winprob.models.interstitial import Rates, closing_share
from winprob.models.possession.process import (
    BALL_WORTH,
    MANY_TIMEOUTS,
    Chances,
    Ending,
    longest_s,
)
from winprob.models.possession.steps import Steps, free_throws_after, unsure_fouls
from winprob.models.states import Floats, Ints, Mask


class Observed(NamedTuple):
    at: Chances
    ending: Ints
    seconds: Ints
    worth: Floats  # The points gained by the next chance, plus the worth of the ball then.
    has_spread: Mask


def observe_chances(steps: Steps, rates: Rates, rng: np.random.Generator) -> Observed:
    ending = _endings(steps, rates, rng)
    rows = np.flatnonzero(ending >= 0)
    # Some plays only move the clock, such as an offensive foul before its turnover.
    before, after = steps.before, steps.after
    idle = (ending < 0) & (before.phase == LIVE) & (after.phase == LIVE) & (after.ball == before.ball)
    idle &= (after.period == before.period) & (after.gained == before.gained)
    began = np.maximum.accumulate(np.arange(len(idle)) * ~np.roll(idle, 1))
    start, ending, ball = before[began[rows]], ending[rows], before.ball[rows]
    clock, gained = start.clock.astype(np.intp), start.gained.astype(np.intp)
    seconds = np.clip(clock - after.clock[rows].astype(np.intp), 0, longest_s(steps.rules))

    following = np.minimum(np.arange(len(rows)) + 1, len(rows) - 1)
    same_game = steps.game[rows][following] == steps.game[rows]
    goes_on = same_game & (start.period[following] == start.period)
    ending[(ending == Ending.TURNOVER) & goes_on & (gained[following] == STEAL)] = Ending.STEAL
    scored = (start.margin[following] - start.margin) * same_game
    worth = ball * (scored + goes_on * ball[following] * BALL_WORTH[gained[following]])

    home_to_give, away_to_give = start.fouls_before_two_shots(steps.rules)
    to_give = np.where(ball > 0, away_to_give, home_to_give)
    # A count that is not known, or that a timeout proves wrong, is taken as enough.
    timeouts = np.where(ball > 0, start.home_timeouts, start.away_timeouts)
    timeouts = np.where(timeouts < 0, MANY_TIMEOUTS, timeouts.clip(ending == Ending.TIMEOUT, MANY_TIMEOUTS))
    can_advance = steps.rules.advances_the_ball(start.period, clock) | (ending == Ending.TIMEOUT)
    at = Chances(
        start.period.astype(np.intp),
        clock,
        (start.margin * ball).astype(np.intp),
        gained,
        to_give.astype(np.intp),
        -start.home_spread.astype(np.float64) * ball,
        steps.seasons_ago[rows],
        (timeouts * can_advance).astype(np.intp),
    )
    return Observed(at, ending, seconds, worth, start.spread_sd == 0)


def _endings(steps: Steps, rates: Rates, rng: np.random.Generator) -> Ints:
    """How each step ends a chance, or −1 where it does not."""
    before, after, ball = steps.before, steps.after, steps.before.ball
    points = (after.margin - before.margin) * ball
    shot, foul = steps.kind == KINDS["shot"], steps.kind == KINDS["foul"]
    to_the_line = foul & (after.phase == FREE_THROWS) & (after.shooter == ball)
    one_shot_to = after.shooter * (foul & (after.free_throws == 1) & (after.keeps_ball == 0))
    # PlayByPlayV2 reveals a foul on a three only with the first free throw.
    first_of_three = (steps.kind == KINDS["free_throw"]) & (after.free_throws == 2)
    loses_ball = np.isin(steps.kind, [KINDS["turnover"], KINDS["steal"], KINDS["foul"], KINDS["jump_ball"]])
    harmless = np.isin(steps.foul, [FOULS["technical"], FOULS["double"], FOULS["offensive"]])
    horn = (after.phase >= BREAK) | (after.period != before.period)
    unstated = foul & (steps.foul == FOULS[None]) & (after.ball == ball)
    is_shown, on_a_shot = unsure_fouls(steps)
    if rates.shooting_foul:  # Nothing tells a made one-and-one from two shots.
        usual, behind = rates.shooting_foul, rates.at_horn(behind=True).shooting_foul or 0.0
        closing = np.where(before.margin * ball < 0, behind, rates.at_horn(behind=False).shooting_foul or 0.0)
        share = usual + closing_share(before.period, before.clock, steps.rules) * (closing - usual)
        on_a_shot |= ~is_shown & (after.unsure_foul > 0) & (rng.random(len(share)) < share)
    cases: list[tuple[Mask, Ints | int]] = [
        ((before.phase != LIVE) | (ball == 0), -1),
        (_advances_the_ball(steps), Ending.TIMEOUT),
        (horn, np.where(before.clock <= longest_s(steps.rules), Ending.HORN, -1)),
        ((one_shot_to == -ball) & (before.gained == AFTER_TWO), Ending.AND_ONE),
        (shot & (points == 2), Ending.TWO),
        (shot & (points == 3), Ending.THREE),
        (shot & (after.phase == REBOUND) & (after.shooter == ball), Ending.MISS),
        (to_the_line & ((after.free_throws == 3) | np.roll(first_of_three, -1)), Ending.FOULED_ON_THREE),
        (to_the_line & (steps.foul == FOULS["shooting"]), Ending.FOULED_ON_TWO),
        (unstated & (free_throws_after(steps) == 3), Ending.FOULED_ON_THREE),
        (unstated & on_a_shot, Ending.FOULED_ON_TWO),
        (foul & ~harmless & (after.ball == ball), Ending.FOUL),
        (loses_ball & (after.ball == -ball) & (after.phase == LIVE), Ending.TURNOVER),
    ]
    endings: Ints = np.select([case for case, _ in cases], [ending for _, ending in cases], default=-1)
    return endings


def _advances_the_ball(steps: Steps) -> Mask:
    before, after = steps.before, steps.after
    left = [np.where(before.ball > 0, each.home_timeouts, each.away_timeouts) for each in (before, after)]
    has_changed = (left[1] < left[0]) | (after.gained != before.gained)
    advances: Mask = (steps.kind == KINDS["timeout"]) & (after.gained == SIDE_OUT) & has_changed
    advances &= before.unsure_foul == 0
    return advances

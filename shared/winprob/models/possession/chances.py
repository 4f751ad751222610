"""Reading real games as the process sees them: chances, rebounds and free throws."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from winprob.game.rules import Rules
from winprob.game.state import AFTER_TWO, BREAK, FREE_THROWS, LIVE, REBOUND, STEAL
from winprob.models.history import FOULS, KINDS, TrainingGames
from winprob.models.interstitial import Rates, closing_share
from winprob.models.possession.process import (
    BALL_WORTH,
    LONGEST_REBOUND_S,
    REBOUND_STAGES_S,
    Chances,
    Ending,
    longest_s,
    rebound_stage,
)
from winprob.models.states import Floats, Ints, Mask, States

BOOKKEEPING_S = 3  # A miss at the horn is given to a side that never had the ball.
CLOSE_LEAD = 5
RATES_HALF_LIFE_SEASONS = 0.7
PRIOR_COUNT = 20  # The published rates count as this many cases, which matters only for a few games.


class Observed(NamedTuple):
    at: Chances
    ending: Ints
    seconds: Ints
    worth: Floats  # The points gained by the next chance, plus the worth of the ball then.
    has_spread: Mask


class Steps(NamedTuple):
    """The plays that can change the state, each with the state on either side of it."""

    before: States
    after: States
    kind: Ints
    foul: Ints
    game: Ints
    seasons_ago: Floats  # From the season to be forecast, which is the one after the last.
    rules: Rules


def steps_of(history: TrainingGames) -> Steps:
    rows = np.flatnonzero(history.has_effect()[1:] & (np.diff(history.game) == 0)) + 1
    return Steps(
        history.states[rows - 1],
        history.states[rows],
        history.kind[rows],
        history.foul[rows],
        history.game[rows],
        np.minimum(history.season.max() + 1 - history.season[rows], 20).astype(np.float64),
        history.rules,
    )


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
    at = Chances(
        start.period.astype(np.intp),
        clock,
        (start.margin * ball).astype(np.intp),
        gained,
        to_give.astype(np.intp),
        -start.home_spread.astype(np.float64) * ball,
        steps.seasons_ago[rows],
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
    is_shown, on_a_shot = _unsure_fouls(steps)
    if rates.shooting_foul:  # Nothing tells a made one-and-one from two shots.
        usual, behind = rates.shooting_foul, rates.at_horn(behind=True).shooting_foul or 0.0
        closing = np.where(before.margin * ball < 0, behind, rates.at_horn(behind=False).shooting_foul or 0.0)
        share = usual + closing_share(before.period, before.clock, steps.rules) * (closing - usual)
        on_a_shot |= ~is_shown & (after.unsure_foul > 0) & (rng.random(len(share)) < share)
    cases: list[tuple[Mask, Ints | int]] = [
        ((before.phase != LIVE) | (ball == 0), -1),
        (horn, np.where(before.clock <= longest_s(steps.rules), Ending.HORN, -1)),
        ((one_shot_to == -ball) & (before.gained == AFTER_TWO), Ending.AND_ONE),
        (shot & (points == 2), Ending.TWO),
        (shot & (points == 3), Ending.THREE),
        (shot & (after.phase == REBOUND) & (after.shooter == ball), Ending.MISS),
        (to_the_line & ((after.free_throws == 3) | np.roll(first_of_three, -1)), Ending.FOULED_ON_THREE),
        (to_the_line & (steps.foul == FOULS["shooting"]), Ending.FOULED_ON_TWO),
        (unstated & (_free_throws_after(steps) == 3), Ending.FOULED_ON_THREE),
        (unstated & on_a_shot, Ending.FOULED_ON_TWO),
        (foul & ~harmless & (after.ball == ball), Ending.FOUL),
        (loses_ball & (after.ball == -ball) & (after.phase == LIVE), Ending.TURNOVER),
    ]
    endings: Ints = np.select([case for case, _ in cases], [ending for _, ending in cases], default=-1)
    return endings


def _free_throws_after(steps: Steps) -> Ints:
    """How many of the next three steps are free throws in a row."""
    is_one = (steps.kind == KINDS["free_throw"]) & (steps.foul != FOULS["technical"])
    count: Ints = np.cumprod([np.roll(is_one, -ahead) for ahead in (1, 2, 3)], axis=0, dtype=np.int8).sum(
        axis=0
    )
    return count


def _unsure_fouls(steps: Steps) -> tuple[Mask, Mask]:
    """The fouls of unstated kind whose free throws show what it was, and of those the ones on a shot."""
    after, shots = steps.after, _free_throws_after(steps)
    unsure = (steps.kind == KINDS["foul"]) & (after.unsure_foul > 0)
    first_missed = (shots > 0) & (np.roll(after.margin, -1) == after.margin)
    is_shown = unsure & ((after.one_and_one == 0) | first_missed)
    return is_shown, is_shown & (shots > after.one_and_one)


def observe_rates(steps: Steps, weight: Floats) -> Rates:
    """The usual rates come from the last season or two. The closing ones need all the games there are."""
    before, published = steps.before, Rates()
    rebound, offensive = _rebounds(steps)
    rebound &= before.clock > BOOKKEEPING_S
    free_throw = (steps.kind == KINDS["free_throw"]) & (
        (before.phase == FREE_THROWS) | (before.unsure_foul > 0)
    )
    share = closing_share(before.period, before.clock.astype(np.float64), steps.rules)
    lead = before.margin * np.where(before.shooter, before.shooter, before.ball)

    def rate(cases: Mask, hits: Mask, prior: float) -> list[float]:
        def mean(rows: Mask, weights: Floats) -> float:
            return float(
                (weights[rows] @ hits[rows] + PRIOR_COUNT * prior) / (weights[rows].sum() + PRIOR_COUNT)
            )

        usual = mean(cases & (share == 0), 0.5 ** (steps.seasons_ago / RATES_HALF_LIFE_SEASONS))
        over_the_years, found = mean(cases & (share == 0), weight), [usual]
        for side in (lead < 0, lead >= 0):
            rows = cases & side & (np.abs(lead) <= CLOSE_LEAD)
            pull = weight[rows] * share[rows]
            found.append(usual + pull @ (hits[rows] - over_the_years) / (pull @ share[rows] + PRIOR_COUNT))
        return [round(float(value), 4) for value in np.clip(found, 0.01, 0.99)]

    usual, behind, otherwise = zip(
        rate(free_throw, steps.after.margin != before.margin, published.free_throw),
        rate(rebound & (before.off_free_throw == 0), offensive, published.offensive_rebound),
        rate(rebound & (before.off_free_throw == 1), offensive, published.free_throw_offensive_rebound),
        strict=True,
    )
    found = [Rates(*usual), Rates(*behind), Rates(*otherwise)]
    if (fouls := _unsure_fouls(steps))[0].any():
        found = [replace(each, shooting_foul=p) for each, p in zip(found, rate(*fouls, 0.5), strict=True)]
    if steps.rules.arrow:
        right = _arrow_right(steps)
        found = [replace(each, arrow_right=right) for each in found]
    return replace(found[0], closing=(found[1], found[2]))


def _arrow_right(steps: Steps) -> float:
    """How often the first shot or turnover of a period is by the side that the machine gave the ball."""
    before, after = steps.before, steps.after
    is_first = (before.period > 1) & (before.clock == steps.rules.period_s) & (before.ball != 0)
    is_first &= np.isin(steps.kind, [KINDS["shot"], KINDS["turnover"]]) & (after.period == before.period)
    right = np.count_nonzero(is_first & (after.tip_winner == before.tip_winner))
    return round((int(right) + PRIOR_COUNT / 2) / (int(np.count_nonzero(is_first)) + PRIOR_COUNT), 4)


def observe_rebound_seconds(steps: Steps, weight: Floats) -> Floats:
    rebound, offensive = _rebounds(steps)
    rows = np.flatnonzero(rebound & (np.abs(steps.before.margin) <= CLOSE_LEAD))
    clock = np.floor(steps.before.clock[rows])
    seconds = np.clip(clock - np.floor(steps.after.clock[rows]), 0, LONGEST_REBOUND_S).astype(np.intp)
    stage = rebound_stage(steps.before.period[rows], clock, steps.rules)
    counts = np.ones((len(REBOUND_STAGES_S) + 1, 2, LONGEST_REBOUND_S + 1))
    recent = 0.5 ** (steps.seasons_ago[rows] / RATES_HALF_LIFE_SEASONS)
    weight = np.where(stage == len(REBOUND_STAGES_S), recent, weight[rows])
    np.add.at(counts, (stage, offensive[rows].astype(np.intp), seconds), weight)
    shares: Floats = counts / counts.sum(axis=2, keepdims=True)
    return shares


def _rebounds(steps: Steps) -> tuple[Mask, Mask]:
    """The steps that settle a contested miss, and whether the shooters have the ball."""
    before, after = steps.before, steps.after
    settled = (before.phase == REBOUND) & (after.ball != 0)
    return settled & np.isin(steps.kind, [KINDS["rebound"], KINDS["foul"]]), after.ball == before.shooter

"""Solving the process backward from the buzzer, one second at a time.

A value is 2p − 1 for the side with the ball, so the other side's value is its negative. Its axes are
[lead, the defence's fouls to give, its own, scenario].
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Final

import numpy as np

from winprob.game.rules import Rules
from winprob.game.state import (
    AFTER_TWO,
    AWAY,
    DEFENSIVE_REBOUND,
    FREE_THROWS,
    HOME,
    INBOUND,
    OFFENSIVE_REBOUND,
    REBOUND,
    SIDE_OUT,
    STEAL,
    State,
)
from winprob.models.interstitial import (
    COMING_TO_DEFENCE,
    COMING_TO_OFFENCE,
    Outcome,
    Rates,
    closing_share,
    outcomes,
)
from winprob.models.possession.process import (
    LIVE_STARTS,
    LONGEST_REBOUND_S,
    TACTICAL_MARGIN,
    Chances,
    Ending,
    Process,
    ending_worth,
    longest_s,
    rebound_stage,
)
from winprob.models.possession.table import MAX_LEAD, STARTS, clock_knots, foul_counts
from winprob.models.states import Floats, Ints

# A scenario is an edge and the winner of the tip. Reversing their order swaps the sides.
EDGE_SIGNS: Final = np.array([-1.0, -1, 1, 1])
TIPS: Final = np.array([AWAY, HOME, AWAY, HOME])
OTHER_TIP: Final = [1, 0, 3, 2]

LEADS: Final = np.arange(-MAX_LEAD, MAX_LEAD + 1)
PLAYED: Final = len(Ending) - 1  # The endings other than the horn.
OVERTIMES: Final = 3  # Solved in a row; one more tie is a coin toss.


def solve(process: Process, edge: float, progress: Callable[[str], None]) -> Floats:
    """The values at each period's clock knots in turn, as [knot, start, lead, fouls, fouls, scenario]."""
    rules, periods = process.rules, {}
    shape = (len(LEADS), foul_counts(rules), foul_counts(rules), len(TIPS))
    decided = np.sign(LEADS)[:, None, None, None] * np.ones(shape)
    horn = decided
    for period in range(rules.periods + OVERTIMES, 0, -1):
        progress("solving overtime" if period > rules.periods else f"solving period {period}")
        values = periods[min(period, rules.periods + 1)] = _solve_period(process, edge, period, horn)
        with_ball = values[-1, INBOUND]
        if not rules.carries_fouls_into(period):
            fresh = rules.fouls_left_to_give(0, period, rules.period_length(period)) + rules.one_and_ones
            with_ball = np.broadcast_to(with_ball[:, fresh, fresh, None, None], shape)
        share = (1 + np.array([rules.starter(period, tip) for tip in TIPS])) / 2
        horn = share * with_ball + (1 - share) * _other_side(with_ball)
        if right := process.rates.arrow_right:  # Held balls that no row shows have turned it.
            horn = right * horn + (1 - right) * horn[..., OTHER_TIP]
        if period > rules.periods:
            horn = np.where(decided, decided, horn)
    return np.concatenate([periods[period] for period in sorted(periods)])


def _solve_period(process: Process, edge: float, period: int, horn: Floats) -> Floats:
    rules, seconds = process.rules, longest_s(process.rules) + 1
    values = np.stack([horn] * STARTS)
    # The last half minute of values, in rings: a clock's place is its remainder.
    ended = np.zeros((len(LEADS), PLAYED, seconds, *horn.shape[1:]))
    ended[:, :, -1] = _after_endings(process, values, period, 0)
    rebounded = np.zeros((2, LONGEST_REBOUND_S + 1, *horn.shape))
    knots, kept = set(clock_knots(period, rules).tolist()), []
    for clock in range(rules.period_length(period) + 1):
        endings, durations = _chances(process, edge, period, clock)
        rebound_seconds = _ring(process.rebound_seconds[rebound_stage(period, clock, rules)], clock)
        # A chance can take no time, so a second's values depend on themselves. The next second's are
        # a good guess, except near the horn, where a few more passes settle them.
        ended[:, :, clock % seconds] = ended[:, :, (clock - 1) % seconds]
        for _ in range(4 if clock <= 30 else 1):
            after = durations @ ended.reshape(len(LEADS), PLAYED, seconds, -1)
            after = after.reshape(len(LEADS), PLAYED, LIVE_STARTS, *horn.shape[1:])
            # m: lead, e: ending, k: start, d and o: the defence's and its own fouls, s: scenario.
            values[:LIVE_STARTS] = np.einsum("mekds,mekdos->kmdos", endings[:, :PLAYED], after)
            values[:LIVE_STARTS] += endings[:, Ending.HORN].swapaxes(0, 1)[:, :, :, None] * horn
            rebounded[:, clock % rebounded.shape[1]] = values[[DEFENSIVE_REBOUND, OFFENSIVE_REBOUND]]
            values[[COMING_TO_DEFENCE, COMING_TO_OFFENCE]] = np.einsum(
                "rt,rt...->r...", rebound_seconds, rebounded
            )
            ended[:, :, clock % seconds] = _after_endings(process, values, period, clock)
        if clock in knots:
            kept.append(values.copy())
    return np.stack(kept)


def _ring(by_seconds: Floats, clock: int) -> Floats:
    """Probabilities by seconds taken, reordered by the ring's place for the clock that they lead to."""
    size = by_seconds.shape[-1]
    if clock < size - 1:  # What would outlast the period happens at 0:00.
        by_seconds = by_seconds.copy()
        by_seconds[..., clock] = by_seconds[..., clock:].sum(axis=-1)
        by_seconds[..., clock + 1 :] = 0
    places: Ints = (clock - np.arange(size)) % size
    return by_seconds.take(places, axis=-1)


def _to_give(clock: int, rules: Rules) -> Ints:
    most = rules.most_fouls_to_give(clock) + rules.one_and_ones
    to_give: Ints = np.minimum(np.arange(foul_counts(rules)), most)
    return to_give


def _chances(process: Process, edge: float, period: int, clock: int) -> tuple[Floats, Floats]:
    """Endings as [lead, ending, start, to give, scenario], and durations as [lead, ending, start, ring]."""
    rules = process.rules
    reach = TACTICAL_MARGIN if period >= rules.periods else 0
    leads, tactical = np.arange(-reach, reach + 1), np.clip(LEADS, -reach, reach) + reach
    starts, to_give = np.arange(LIVE_STARTS), _to_give(clock, rules)

    def chances(lead: Ints, gained: Ints | int = 0, fouls: Ints | int = 0, edge: Floats | int = 0) -> Chances:
        return Chances._make(map(np.ravel, np.broadcast_arrays(period, clock, lead, gained, fouls, edge, 0)))

    tactics = process.tactics(chances(leads[:, None, None], starts[:, None], to_give))
    tactics = tactics.reshape(len(leads), LIVE_STARTS, len(to_give), -1).transpose(0, 3, 1, 2)[tactical]
    lean = process.lean(chances(LEADS[:, None], edge=edge * EDGE_SIGNS)).reshape(len(LEADS), 1, 1, 1, -1)
    worth = ending_worth(process.rates, chances(LEADS[:, None], fouls=to_give), rules)
    worth = worth.reshape(len(LEADS), len(to_give), -1).swapaxes(1, 2)[:, :, None, :, None]
    odds = tactics[..., None] * np.exp(lean * worth)

    lead, ending, start = np.meshgrid(leads, np.arange(PLAYED), starts, indexing="ij")
    durations = process.durations(chances(lead, start), ending.ravel()).reshape(*lead.shape, -1)
    return odds / odds.sum(axis=1, keepdims=True), _ring(durations, clock)[tactical]


def _other_side(values: Floats) -> Floats:
    return -values[..., ::-1, :, :, ::-1].swapaxes(-2, -3)


def _after_endings(process: Process, values: Floats, period: int, clock: int) -> Floats:
    """What each ending is worth to the side that had the ball, as [lead, ending, ...]."""
    rules, shape, sides = process.rules, values.shape[1:], {HOME: values, AWAY: _other_side(values)}
    share, behind = closing_share(period, clock, rules), LEADS[:, None, None, None] < 0

    def pure(points: int, ball: int, gained: int) -> Floats:
        # A lead beyond the table is a win.
        return np.concatenate([sides[ball][gained][points:], np.ones((points, *shape[1:]))])

    def pending(state: State) -> Floats:
        total = np.zeros(shape)
        for end, usual, when_behind, otherwise in _pending_outcomes(state, process.rates, rules):
            weight = usual + share * (np.where(behind, when_behind, otherwise) - usual)
            total += weight * pure(end.points, end.ball, end.gained)
        return total

    charged = np.maximum(_to_give(clock, rules) - 1, 0)
    one_shot, two_shots, three_shots = (
        pending(State(phase=FREE_THROWS, shooter=HOME, free_throws=shots))[:, charged] for shots in (1, 2, 3)
    )
    foul = values[SIDE_OUT][:, charged]
    foul[:, 0] = two_shots[:, 0]
    if rules.one_and_ones:
        one_and_one = pending(State(phase=FREE_THROWS, shooter=HOME, free_throws=2, one_and_one=True))
        foul[:, 1 : rules.one_and_ones + 1] = one_and_one[:, : rules.one_and_ones]
    after = {
        Ending.TWO: pure(2, AWAY, AFTER_TWO),
        Ending.THREE: pure(3, AWAY, INBOUND),
        Ending.AND_ONE: _other_side(one_shot),
        Ending.MISS: pending(State(phase=REBOUND, shooter=HOME)),
        Ending.TURNOVER: sides[AWAY][INBOUND],
        Ending.STEAL: sides[AWAY][STEAL],
        Ending.FOUL: foul,
        Ending.FOULED_ON_TWO: two_shots,
        Ending.FOULED_ON_THREE: three_shots,
    }
    return np.stack([after[Ending(ending)] for ending in range(PLAYED)], axis=1)


@lru_cache
def _pending_outcomes(state: State, rates: Rates, rules: Rules) -> list[tuple[Outcome, float, float, float]]:
    usual, behind, otherwise = (
        outcomes(state, each, rules) for each in (rates, rates.at_horn(True), rates.at_horn(False))
    )
    return [(end, weight, behind[end], otherwise[end]) for end, weight in usual.items()]

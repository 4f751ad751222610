"""Solving the process backward from the buzzer, one second at a time.

A value is 2p − 1 for the side with the ball, so the other side's value is its negative. Its axes are
[lead, the defence's fouls to give, its own, the defence's timeouts, its own, scenario].
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Final, NamedTuple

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
    should_miss,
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
from winprob.models.possession.table import (
    LATE_LEAD,
    MAX_LEAD,
    STARTS,
    TIMEOUT_COUNTS,
    clock_knots,
    foul_counts,
    late_foul_counts,
)
from winprob.models.states import Floats, Ints

# A scenario is an edge and the winner of the tip. Reversing their order swaps the sides.
EDGE_SIGNS: Final = np.array([-1.0, -1, 1, 1])
TIPS: Final = np.array([AWAY, HOME, AWAY, HOME])
OTHER_TIP: Final = [1, 0, 3, 2]

PLAYED: Final = np.array([ending for ending in Ending if ending != Ending.HORN])
OVERTIMES: Final = 3  # Solved in a row; one more tie is a coin toss.


class Solved(NamedTuple):
    """Values as [knot, start, ...], by each period's clock knots in turn."""

    values: Floats  # With the timeouts that are usual.
    late: Floats | None  # For each number of timeouts, at the knots where one advances the ball.


def solve(process: Process, edge: float, progress: Callable[[str], None]) -> Solved:
    rules, periods = process.rules, {}
    shape = (2 * MAX_LEAD + 1, foul_counts(rules), foul_counts(rules), 1, 1, len(TIPS))
    horn = decided = np.sign(_leads(shape[0])).reshape(-1, 1, 1, 1, 1, 1) * np.ones(shape)
    for period in range(rules.periods + OVERTIMES, 0, -1):
        progress("solving overtime" if period > rules.periods else f"solving period {period}")
        solved = periods[min(period, rules.periods + 1)] = _solve_period(process, edge, period, horn)
        with_ball = solved.values[-1, INBOUND]
        if not rules.carries_fouls_into(period):
            fresh = rules.fouls_left_to_give(0, period, rules.period_length(period)) + rules.one_and_ones
            with_ball = np.broadcast_to(with_ball[:, fresh, fresh, None, None], shape)
        share = (1 + np.array([rules.starter(period, tip) for tip in TIPS])) / 2
        horn = share * with_ball + (1 - share) * _other_side(with_ball)
        if right := process.rates.arrow_right:  # Held balls that no row shows have turned it.
            horn = right * horn + (1 - right) * horn[..., OTHER_TIP]
        if period > rules.periods:
            horn = np.where(decided, decided, horn)
    in_order = [periods[period] for period in sorted(periods)]
    late = [each.late for each in in_order if each.late is not None]
    return Solved(np.concatenate([each.values for each in in_order]), np.concatenate(late) if late else None)


def _solve_period(process: Process, edge: float, period: int, horn: Floats) -> Solved:
    """While timeouts advance the ball, they are counted, and there is room for that only in close games."""
    rules, kept, late = process.rules, [], []
    knots = set(clock_knots(period, rules).tolist())
    is_late = rules.advances_the_ball(period, 0)
    sweep = _Sweep(process, edge, period, _for_each_timeout(horn, rules) if is_late else horn)
    for clock in range(rules.period_length(period) + 1):
        if is_late and not (is_late := rules.advances_the_ball(period, clock)):
            sweep.stop_counting_timeouts(horn, clock)
        sweep.step(clock)
        if clock in knots:
            kept.append(
                _with_usual_timeouts(sweep.values, process, clock) if is_late else sweep.values.copy()
            )
            if is_late:
                late.append(sweep.values.copy())
    return Solved(np.stack(kept), np.stack(late) if late else None)


def _for_each_timeout(horn: Floats, rules: Rules) -> Floats:
    fouls = late_foul_counts(rules)
    close = horn[MAX_LEAD - LATE_LEAD : MAX_LEAD + LATE_LEAD + 1, :fouls, :fouls]
    return close.repeat(TIMEOUT_COUNTS, axis=3).repeat(TIMEOUT_COUNTS, axis=4)


def _with_usual_timeouts(values: Floats, process: Process, clock: int) -> Floats:
    """Averaged over each side's timeouts, and for every lead and number of fouls again."""
    shares = process.usual_timeouts(clock)
    close = np.einsum("...tus,t,u->...s", values, shares, shares)[..., None, None, :]
    fouls = np.minimum(np.arange(foul_counts(process.rules)), close.shape[-4] - 1)
    close = close.take(fouls, axis=-5).take(fouls, axis=-4)
    won = np.ones((*close.shape[:-6], MAX_LEAD - LATE_LEAD, *close.shape[-5:]))
    return np.concatenate([-won, close, won], axis=-6)


class _Sweep:
    """One period's values at one second after another, backward from its horn."""

    def __init__(self, process: Process, edge: float, period: int, horn: Floats) -> None:
        self._process, self._edge, self._period, self._horn = process, edge, period, horn
        self.values = np.stack([horn] * STARTS)
        # The last half minute of values, in rings: a clock's place is its remainder.
        self._ended = np.zeros((len(horn), len(PLAYED), longest_s(process.rules) + 1, *horn.shape[1:]))
        self._ended[:, :, -1] = _after_endings(process, self.values, period, 0)
        self._rebounded = np.zeros((2, LONGEST_REBOUND_S + 1, *horn.shape))

    def stop_counting_timeouts(self, horn: Floats, clock: int) -> None:
        self.values, self._rebounded, ended = (
            _with_usual_timeouts(each, self._process, clock)
            for each in (self.values, self._rebounded, np.moveaxis(self._ended, 0, 2))
        )
        self._horn, self._ended = horn, np.ascontiguousarray(np.moveaxis(ended, 2, 0))

    def step(self, clock: int) -> None:
        process, period, horn = self._process, self._period, self._horn
        values, ended, rebounded, seconds = self.values, self._ended, self._rebounded, self._ended.shape[2]
        endings, durations = _chances(process, self._edge, period, clock, horn.shape)
        played, at_horn = (
            endings[:, PLAYED],
            endings[:, Ending.HORN].swapaxes(0, 1)[:, :, :, None, None] * horn,
        )
        rebound_seconds = _ring(process.rebound_seconds[rebound_stage(period, clock, process.rules)], clock)
        # A chance can take no time, so a second's values depend on themselves. The next second's are
        # a good guess, except near the horn, where a few more passes settle them.
        ended[:, :, clock % seconds] = ended[:, :, (clock - 1) % seconds]
        for _ in range(6 if clock <= 8 else 3 if clock <= 30 else 1):
            after = durations @ ended.reshape(len(horn), len(PLAYED), seconds, -1)
            after = after.reshape(len(horn), len(PLAYED), LIVE_STARTS, *horn.shape[1:])
            # m: lead, e: ending, k: start, d and o: fouls to give, t and u: timeouts, s: scenario.
            values[:LIVE_STARTS] = np.einsum("mekdus,mekdotus->kmdotus", played, after) + at_horn
            rebounded[:, clock % rebounded.shape[1]] = values[[DEFENSIVE_REBOUND, OFFENSIVE_REBOUND]]
            values[[COMING_TO_DEFENCE, COMING_TO_OFFENCE]] = np.einsum(
                "rt,rt...->r...", rebound_seconds, rebounded
            )
            ended[:, :, clock % seconds] = _after_endings(process, values, period, clock)


def _leads(count: int) -> Ints:
    return np.arange(count) - count // 2


def _ring(by_seconds: Floats, clock: int) -> Floats:
    """Probabilities by seconds taken, reordered by the ring's place for the clock that they lead to."""
    size = by_seconds.shape[-1]
    if clock < size - 1:  # What would outlast the period happens at 0:00.
        by_seconds = by_seconds.copy()
        by_seconds[..., clock] = by_seconds[..., clock:].sum(axis=-1)
        by_seconds[..., clock + 1 :] = 0
    places: Ints = (clock - np.arange(size)) % size
    return by_seconds.take(places, axis=-1)


def _to_give(count: int, clock: int, rules: Rules) -> Ints:
    to_give: Ints = np.minimum(np.arange(count), rules.most_fouls_to_give(clock) + rules.one_and_ones)
    return to_give


def _chances(
    process: Process, edge: float, period: int, clock: int, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """By lead, ending and start: endings as [..., to give, timeouts, scenario], durations as [..., ring]."""
    rules, every_lead = process.rules, _leads(shape[0])
    reach = TACTICAL_MARGIN if period >= rules.periods else 0
    leads, tactical = np.arange(-reach, reach + 1), np.clip(every_lead, -reach, reach) + reach
    starts, to_give, timeouts = np.arange(LIVE_STARTS), _to_give(shape[1], clock, rules), np.arange(shape[4])

    def chances(
        lead: Ints,
        gained: Ints | int = 0,
        fouls: Ints | int = 0,
        left: Ints | int = 0,
        edge: Floats | int = 0,
    ) -> Chances:
        columns = np.broadcast_arrays(period, clock, lead, gained, fouls, edge, 0, left)
        return Chances._make(map(np.ravel, columns))

    grid = np.ix_(leads, starts, to_give, timeouts)
    tactics = process.tactics(chances(grid[0], grid[1], grid[2], grid[3]))
    tactics = tactics.reshape(len(leads), LIVE_STARTS, len(to_give), len(timeouts), -1)
    lean = process.lean(chances(every_lead[:, None], edge=edge * EDGE_SIGNS)).reshape(
        shape[0], 1, 1, 1, 1, -1
    )
    worth = ending_worth(process.rates, chances(every_lead[:, None], fouls=to_give), rules)
    worth = worth.reshape(shape[0], len(to_give), -1).swapaxes(1, 2)[:, :, None, :, None, None]
    odds = np.moveaxis(tactics, -1, 1)[tactical][..., None] * np.exp(lean * worth)

    lead, ending, start = np.meshgrid(leads, PLAYED, starts, indexing="ij")
    durations = process.durations(chances(lead, start), ending.ravel()).reshape(*lead.shape, -1)
    return odds / odds.sum(axis=1, keepdims=True), _ring(durations, clock)[tactical]


def _other_side(values: Floats) -> Floats:
    return -values[..., ::-1, :, :, :, :, ::-1].swapaxes(-2, -3).swapaxes(-4, -5)


def _after_endings(process: Process, values: Floats, period: int, clock: int) -> Floats:
    """What each ending is worth to the side that had the ball, as [lead, ending, ...]."""
    rules, shape, sides = process.rules, values.shape[1:], {HOME: values, AWAY: _other_side(values)}
    share, leads = closing_share(period, clock, rules), _leads(shape[0])
    behind = leads.reshape(-1, 1, 1, 1, 1, 1) < 0

    def pure(points: int, ball: int, gained: int) -> Floats:
        # A lead beyond the table is a win.
        return np.concatenate([sides[ball][gained][points:], np.ones((points, *shape[1:]))])

    def pending(state: State) -> Floats:
        total = np.zeros(shape)
        for end, usual, when_behind, otherwise in _pending_outcomes(state, process.rates, rules):
            weight = usual + share * (np.where(behind, when_behind, otherwise) - usual)
            total += weight * pure(end.points, end.ball, end.gained)
        # Where the last free throw may be missed on purpose, the rates depend on the very score.
        shots = np.arange(state.free_throws)
        for place in np.flatnonzero(should_miss(-leads[:, None] - shots, period, clock, rules).any(axis=1)):
            at = state._replace(period=period, clock=clock, away_score=-leads[place])
            total[place] = sum(
                (usual + share * (when_behind - usual)) * sides[end.ball][end.gained][place + end.points]
                for end, usual, when_behind, _ in _pending_outcomes(at, process.rates, rules)
            )
        return total

    charged = np.maximum(_to_give(shape[1], clock, rules) - 1, 0)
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
        Ending.TIMEOUT: values[SIDE_OUT].take(np.maximum(np.arange(shape[4]) - 1, 0), axis=4),
    }
    return np.stack([after[Ending(ending)] for ending in PLAYED], axis=1)


@lru_cache
def _pending_outcomes(state: State, rates: Rates, rules: Rules) -> list[tuple[Outcome, float, float, float]]:
    usual, behind, otherwise = (
        outcomes(state, each, rules) for each in (rates, rates.at_horn(True), rates.at_horn(False))
    )
    return [(end, weight, behind[end], otherwise[end]) for end, weight in usual.items()]

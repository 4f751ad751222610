"""The shipped possession model, over its whole grid of states."""

import itertools

import numpy as np
import pytest

from winprob.game.leagues import NBA
from winprob.game.state import (
    AFTER_TWO,
    AWAY,
    BREAK,
    FREE_THROWS,
    HOME,
    INBOUND,
    JUMP_BALL,
    LIVE,
    NEITHER,
    REBOUND,
    STEAL,
    State,
)
from winprob.models import States, load_model, p_home
from winprob.models.parameters import read_parameters
from winprob.models.possession.table import knots
from winprob.models.registry import SHIPPED

KNOT_PERIODS, KNOT_CLOCKS = knots(NBA)

MODEL = load_model("possession")
MARGINS = np.arange(-64, 65)
KNOTS = list(zip(KNOT_PERIODS.tolist(), KNOT_CLOCKS.tolist(), strict=True))
ROUNDING = 1e-12
PENDING = [
    {"phase": REBOUND, "shooter": HOME},
    {"phase": REBOUND, "shooter": HOME, "off_free_throw": True},
    {"phase": FREE_THROWS, "shooter": HOME, "free_throws": 1},
    {"phase": FREE_THROWS, "shooter": HOME, "free_throws": 3},
    {"phase": FREE_THROWS, "shooter": HOME, "free_throws": 2, "keeps_ball": True},
    {"phase": LIVE, "ball": AWAY, "home_technicals": 1},
    {"phase": JUMP_BALL},
]


def by_margin(states, home_spread=0.0, margins=MARGINS):
    """One row for each state, and one column for each margin."""
    grid = States(States.of(states, home_spread).values.repeat(len(margins), axis=0))
    grid.home_score[:] = np.tile(margins, len(states))
    return p_home(MODEL, grid).reshape(len(states), -1)


def chance(period, clock, margin, home_spread=0.0, total=None, **fields):
    state = State(period, clock, margin, **{"phase": LIVE, "ball": HOME} | fields)
    return p_home(MODEL, States.of([state], home_spread, total))[0]


def test_the_shipped_file_is_small_and_says_what_made_it():
    header = read_parameters(SHIPPED / "nba/possession.npz").header
    assert (header.seasons[0], header.seasons[-1], len(header.seasons)) == ("2013-14", "2025-26", 13)
    assert header.command.startswith("winprob fit 2013-14.parquet")
    assert (SHIPPED / "nba/possession.npz").stat().st_size < 3e6


@pytest.mark.parametrize(("home_spread", "tip"), [(-50, HOME), (-50, AWAY), (50, HOME), (50, AWAY)])
def test_another_point_never_hurts_in_any_cell(home_spread, tip):
    # Between these corners, and between the knots, z is linear.
    states = [
        State(
            *knot,
            0,
            0,
            LIVE,
            HOME,
            gained=gained,
            home_fouls_to_give=own,
            away_fouls_to_give=other,
            tip_winner=tip,
        )
        for knot, gained, own, other in itertools.product(KNOTS, range(AFTER_TWO + 1), range(5), range(5))
    ]
    assert np.diff(by_margin(states, home_spread)).min() >= -ROUNDING


def test_another_point_or_a_better_spread_never_hurts_in_any_phase():
    states = [
        State(*knot, **fields) for knot in KNOTS for fields in [*PENDING, {"phase": LIVE, "ball": HOME}]
    ]
    states += [State(period, 0, phase=BREAK, tip_winner=HOME) for period in range(1, 7)]
    p = np.array([by_margin(states, spread) for spread in (50, 25, 7.5, 0, -0.5, -25, -50)])
    assert np.diff(p, axis=2).min() >= -ROUNDING
    assert np.diff(p, axis=0).min() >= -ROUNDING


@pytest.mark.parametrize("home_spread", [0, -6, 15])
@pytest.mark.parametrize("period", [1, 2, 3])
@pytest.mark.parametrize("tip", [HOME, AWAY, NEITHER])
def test_no_jump_at_a_period_break(period, tip, home_spread):
    starter = tip if period == 3 else -tip
    horn, pause, restart = by_margin(
        [
            State(
                period, 0, phase=LIVE, ball=HOME, tip_winner=tip, home_fouls_to_give=0, away_fouls_to_give=1
            ),
            State(period, 0, phase=BREAK, tip_winner=tip, home_fouls_to_give=0),
            State(period + 1, 720, phase=LIVE, ball=starter, tip_winner=tip),
        ],
        home_spread,
    )
    assert np.array_equal(pause, restart)
    assert np.abs(horn - pause).max() < 0.005  # At 0:00 there may be time for a heave.


@pytest.mark.parametrize("home_spread", [0, -6, 15])
@pytest.mark.parametrize("period", [4, 5, 9])
def test_no_jump_into_overtime(period, home_spread):
    to_give = dict.fromkeys(("home_fouls_to_give", "away_fouls_to_give"), NBA.overtime_fouls_to_give)
    tip_off = chance(period + 1, 300, 0, home_spread, 200, phase=JUMP_BALL, ball=NEITHER, **to_give)
    assert chance(period, 0, 0, home_spread, 200, phase=BREAK, ball=NEITHER) == tip_off
    assert chance(period, 0, 0, home_spread, 200, ball=NEITHER) == pytest.approx(tip_off, abs=0.01)


@pytest.mark.parametrize("period", [1, 2, 3, 4, 5])
def test_no_jump_from_one_tenth_of_a_second_to_the_next(period):
    clocks = np.arange(NBA.period_length(period) * 10 + 1) / 10
    for fields in [{"phase": LIVE, "ball": HOME}, *PENDING[:3]]:
        states = [
            State(period, clock, home_fouls_to_give=1, away_fouls_to_give=1, **fields) for clock in clocks
        ]
        steps = np.abs(np.diff(by_margin(states, -5, np.arange(-8, 9)), axis=0)).max(axis=1)
        assert steps.max() < (0.03 if period >= 4 else 0.002)
        assert steps[600:].max() < 0.0005


def test_extremes_are_sane():
    under_way = [State(*knot, phase=LIVE) for knot in KNOTS if knot != (1, NBA.period_s)]
    assert by_margin(under_way, 0, np.array([60, 300])).min() > 0.999
    assert 0.96 < p_home(MODEL, States.of([State()], -25))[0] < 0.995
    assert chance(3, 720, -60, home_spread=-25) < 0.002
    assert chance(4, 10, -10, home_spread=-25) < 0.0001


def test_down_six_with_eighteen_seconds_left():
    for own, other in itertools.product((0, 1), repeat=2):
        assert 120 < 1 / chance(4, 18, -6, home_fouls_to_give=own, away_fouls_to_give=other) - 1 < 600


def test_it_knows_basketball():
    assert chance(4, 20, 0) > 0.58  # The last shot.
    assert chance(4, 400, 0, gained=STEAL) > chance(4, 400, 0, gained=INBOUND) > 0.5
    assert (
        chance(4, 400, 0, away_fouls_to_give=0) > chance(4, 400, 0) > chance(4, 400, 0, home_fouls_to_give=0)
    )
    assert chance(3, 60, 0, tip_winner=HOME) > chance(3, 60, 0, tip_winner=AWAY)
    assert chance(4, 5, -3) > 8 * chance(4, 5, -4)  # One shot or two.
    assert chance(2, 0, 10, total=200) > chance(2, 0, 10) > chance(2, 0, 10, total=250)

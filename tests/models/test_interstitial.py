"""Interstitial values against sums worked out by hand, on a model simple enough to do that with."""

import numpy as np
import pytest

from winprob.game.leagues import NBA
from winprob.game.state import AWAY, BREAK, FREE_THROWS, HOME, JUMP_BALL, LIVE, NEITHER, REBOUND, State
from winprob.models import States, p_home
from winprob.models.interstitial import Rates


class Linear:
    """A point is worth 0.05, the ball 0.02 either way, and a minute on the clock 0.001."""

    name = version = "linear"
    rules, rates = NBA, Rates(shooting_foul=0.4)

    def pure(self, at):
        return 0.5 + 0.05 * at.margin + 0.02 * at.ball + 0.001 * at.clock / 60 + 0 * at.home_spread


def value(**fields):
    return p_home(Linear(), States.of([State(**{"period": 2, "clock": 0, "phase": LIVE} | fields)]))[0]


def trip(shots, shooter=HOME, **fields):
    return value(phase=FREE_THROWS, shooter=shooter, ball=shooter, free_throws=shots, **fields)


MISSED_LAST = 0.866 * 0.48 + 0.134 * 0.52
ONE_SHOT = 0.756 * 0.53 + 0.244 * MISSED_LAST


def test_a_side_with_the_ball_is_a_pure_state():
    assert value(ball=HOME, home_score=3) == pytest.approx(0.67)


@pytest.mark.parametrize("phase", [LIVE, JUMP_BALL, REBOUND])
def test_an_unknown_ball_is_even(phase):
    assert value(phase=phase, ball=NEITHER, home_score=1) == pytest.approx(0.55)


def test_missed_field_goal():
    assert value(phase=REBOUND, shooter=HOME) == pytest.approx(0.695 * 0.48 + 0.305 * 0.52)


def test_missed_last_free_throw():
    assert value(phase=REBOUND, shooter=HOME, off_free_throw=True) == pytest.approx(MISSED_LAST)


def test_and_one():
    assert trip(1) == pytest.approx(ONE_SHOT)
    assert trip(1, AWAY) == pytest.approx(1 - ONE_SHOT)


def test_a_one_and_one():
    assert trip(2, one_and_one=True) == pytest.approx(0.756 * (ONE_SHOT + 0.05) + 0.244 * MISSED_LAST)


def test_a_foul_that_may_have_been_on_a_shot():
    assert value(ball=HOME, unsure_foul=True) == pytest.approx(0.4 * trip(2) + 0.6 * 0.52)
    either = 0.4 * trip(2) + 0.6 * trip(2, one_and_one=True)
    assert trip(2, one_and_one=True, unsure_foul=True) == pytest.approx(either)
    first_missed = value(phase=REBOUND, shooter=HOME, off_free_throw=True, unsure_foul=True)
    assert 0.756 * (ONE_SHOT + 0.05) + 0.244 * first_missed == pytest.approx(either)


def test_two_and_three_shots():
    two_shots = 0.756 * (ONE_SHOT + 0.05) + 0.244 * ONE_SHOT
    assert trip(2) == pytest.approx(two_shots)
    assert trip(3) == pytest.approx(0.756 * (two_shots + 0.05) + 0.244 * two_shots)


def test_flagrant_shooters_keep_the_ball():
    assert trip(2, keeps_ball=True) == pytest.approx(
        0.756**2 * 0.62 + 2 * 0.756 * 0.244 * 0.57 + 0.244**2 * 0.52
    )


def test_technical_leaves_the_ball_where_it_was():
    assert value(ball=AWAY, home_technicals=1) == pytest.approx(0.756 * 0.53 + 0.244 * 0.48)


def test_technical_inside_the_other_sides_trip():
    assert trip(1, away_technicals=1) == pytest.approx(0.756 * (ONE_SHOT - 0.05) + 0.244 * ONE_SHOT)


@pytest.mark.parametrize(("ended", "expected"), [(1, 0.492), (2, 0.492), (3, 0.532), (4, 0.505), (6, 0.505)])
def test_the_tip_decides_who_starts_after_a_break_until_overtime(ended, expected):
    assert value(phase=BREAK, period=ended, tip_winner=HOME) == pytest.approx(expected)


def test_the_rates_are_the_models_own():
    model = Linear()
    model.rates = Rates(offensive_rebound=0.25)
    missed = States.of([State(clock=0, phase=REBOUND, shooter=HOME)])
    np.testing.assert_allclose(p_home(model, missed), 0.75 * 0.48 + 0.25 * 0.52)

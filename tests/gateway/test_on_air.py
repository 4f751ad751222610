from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from winprob import on_air
from winprob.game.leagues import NBA


@given(st.floats(0, 1) | st.integers(0, 2000).map(lambda n: n / 2000))
@example(0.0)
@example(1.0)
@example(0.995)
@example(0.505)
def test_percentages_add_to_100_and_are_never_certain_before_the_final(p):
    home, away, home_number, _ = on_air.percentages(p)
    assert Decimal(home[:-1]) + Decimal(away[:-1]) == 100
    assert 0 < float(home[:-1]) == home_number < 100
    assert abs(home_number - 100 * p) <= 0.5 + 1e-9
    assert on_air.percentages(1 - p)[:2] == (away, home)


@pytest.mark.parametrize(
    ("p", "final", "expected"),
    [
        (0.634, False, ("63%", "37%")),
        (0.9904, False, ("99%", "1%")),
        (0.9962, False, ("99.6%", "0.4%")),
        (0.99999, True, ("99.9%", "0.1%")),
        (0.0, True, ("0%", "100%")),
    ],
)
def test_percentages(p, final, expected):
    assert on_air.percentages(p, final=final)[:2] == expected


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (("scheduled", 1, 720, "jump_ball"), "Pre-game"),
        (("live", 1, 720, "live"), "Q1 12:00"),
        (("live", 4, 119.9, "live"), "Q4 1:59"),
        (("live", 4, 18, "live"), "Q4 0:18"),
        (("live", 5, 0.3, "free_throws"), "OT 0.3"),
        (("live", 2, 0, "break"), "Half-time"),
        (("live", 4, 0, "break"), "End Q4"),
        (("live", 0, 0, "live"), "Live"),
        (("final", 4, 0, "final"), "Final"),
        (("final", 6, 0, "final"), "Final/2OT"),
        (("postponed", 1, 720, "jump_ball"), "Postponed"),
    ],
)
def test_status(state, expected):
    assert on_air.status_text(*state, NBA) == expected


def test_the_spread_is_quoted_for_the_favourite():
    texts = [on_air.spread_text(spread, "BOS", "LAL") for spread in (-3.5, 2.0, 0.0, None)]
    assert texts == ["BOS -3.5", "LAL -2", "Pick'em", "No spread"]


def test_nothing_added_has_no_sign():
    assert [on_air.added_text(p) for p in (0.0421, -0.3, -0.0001)] == ["+4.2", "-30.0", "0.0"]

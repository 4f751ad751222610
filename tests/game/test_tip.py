import pytest

from winprob.game.machine import replay
from winprob.game.plays import Play
from winprob.game.state import HOME


@pytest.mark.parametrize(
    ("kind", "team"),
    [("rebound", "away"), ("shot", "away"), ("turnover", "away"), ("steal", "home"), ("foul", "home")],
)
def test_after_a_tip_with_no_receiver_the_first_side_with_the_ball_has_won_it(kind, team):
    plays = [Play("1", 1, 720, "jump_ball"), Play("2", 1, 715, kind, team), Play("3", 2, 720, "period_start")]
    assert replay(plays)[-1].ball == HOME

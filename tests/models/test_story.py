import pytest

from winprob.game.rows import Row
from winprob.story import Story, story

ROWS = [
    Row("1", 1, 720, 0.5),
    Row("2", 2, 100, 0.2, 40, 50, team="away", wpa=0.3, player="Bell"),
    Row("3", 4, 30, 0.6, team="home", wpa=0.4, player="Ames"),
    Row("4", 4, 30, 0.6, team="home", player="Eddy"),
    Row("5", 4, 2, 0.95, team="away", wpa=-0.35, player="Bell"),
    Row("6", 4, 0, 1.0, phase="final", wpa=0.05),
]


def test_a_finished_game():
    told = story(ROWS)
    assert told.excitement == pytest.approx(1.1)
    assert (told.comeback.team, told.comeback.odds, told.comeback.away_score) == (
        "home",
        pytest.approx(4),
        50,
    )
    assert [play.play_id for play in told.biggest_plays] == ["3", "5", "2", "6"]
    totals = [(total.player, total.plays, total.wpa) for total in told.players]
    assert totals == [("Ames", 1, 0.4), ("Bell", 2, pytest.approx(-0.05))]


def test_the_away_sides_comeback_is_from_the_home_sides_peak():
    comeback = story([*ROWS[:-1], Row("6", 4, 0, 0.0, phase="final")]).comeback
    assert (comeback.team, comeback.clock, comeback.odds) == ("away", 2, pytest.approx(19))


def test_there_is_no_comeback_before_the_final():
    assert story(ROWS[:-1]).comeback is None
    assert story([]) == Story(0, None, [], [])

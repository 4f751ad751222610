import pytest
from msgspec.structs import replace

from tests.services.games import DETAILS, numbered, readings, scored
from tests.story.games import with_players
from winprob.game.details import Game
from winprob.game.plays import Play
from winprob.game.rows import Row
from winprob.models import load_model
from winprob.story.game import stories, story

MODEL = load_model()
ROWS = [
    Row("1", 1, 720, 0.5),
    Row("2", 2, 100, 0.2, 40, 50),
    Row("3", 4, 30, 0.6, 80, 79),
    Row("4", 4, 30, 0.6, 80, 79),
    Row("5", 4, 2, 0.95, 83, 79),
    Row("6", 4, 0, 1.0, 83, 79, phase="final"),
]


def test_a_forecast_that_has_no_plays():
    told = story(MODEL, DETAILS, [], ROWS)
    assert (told.excitement, told.unassigned, told.players) == (pytest.approx(1.1), 0.5, [])
    assert (told.comeback.team, told.comeback.odds, told.deficit) == ("home", pytest.approx(4), 10)
    assert [play.play_id for play in told.biggest_plays] == ["3", "5", "2", "6"]


def test_the_away_sides_comeback_is_from_the_home_sides_peak():
    told = story(MODEL, DETAILS, [], [*ROWS[:-1], Row("6", 4, 0, 0.0, phase="final")])
    assert (told.comeback.team, told.comeback.clock, told.deficit) == ("away", 2, 4)
    assert told.comeback.odds == pytest.approx(19)


def test_there_is_no_comeback_before_the_final():
    assert story(MODEL, DETAILS, [], ROWS[:-1]).comeback is None
    assert story(MODEL, DETAILS, [], []).biggest_plays == []


def test_neither_the_horn_nor_the_clock_is_a_biggest_play():
    plays = numbered(
        [
            *readings((4, 30, 90, 91)),
            Play("", 4, 20, "shot", "home", player="Ames"),
            Play("", 4, 1, "rebound", "home", player="Eddy"),
            Play("", 4, 0, "period_end", "home", player="Ames"),
        ]
    )
    game = Game(DETAILS, plays)
    assert all(row.wpa < -0.03 for row in scored(game)[1:])
    [(_, told)] = stories(MODEL, [game])
    assert {row.play_id for row in told.biggest_plays} == {"1", "2"}
    assert [one.plays for one in told.players] == [1, 1]


def test_without_the_spread_it_is_the_story_of_even_teams():
    game = with_players(3, "g", home_spread=-12)
    even = story(MODEL, game.details, game.plays, scored(game), no_spread=True)
    [(_, expected)] = stories(MODEL, [Game(replace(game.details, home_spread=0), game.plays)])
    assert even.excitement == pytest.approx(expected.excitement)
    assert [row.wpa for row in even.biggest_plays] == pytest.approx([r.wpa for r in expected.biggest_plays])
    for ours, theirs in zip(even.players, expected.players, strict=True):
        assert ours.figures == pytest.approx(theirs.figures, abs=1e-6)

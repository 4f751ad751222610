"""Players' lines and the starters, from plays."""

import json

import polars as pl
import pytest

from tests.needs import real_data
from winprob.feeds.files.games import read_games
from winprob.game.details import Starters
from winprob.game.leagues import NBA
from winprob.game.machine import replay
from winprob.game.plays import Play, Player
from winprob.game.rated import short_name
from winprob.game.scoring import final_score
from winprob.ratings.box_score import player_lines, starters_of


def shot(clock, side, name, points, period=1, **fields):
    return Play("", period, clock, "shot", side, points, 2, player=name, **fields)


PLAYS = [
    shot(700, "home", "A. Ames", 2, player_id="1", assisted_by=Player("Bell")),
    Play("", 1, 600, "foul", "home", foul="technical", player="Coach Eve"),
    Play("", 1, 360, "substitution", "home", entering=Player("Cole"), leaving=Player("B. Bell", "2")),
    shot(300, "away", "D. Dunn", 2, player_id="4"),
    shot(200, "home", "C. Cole", 0, player_id="3"),
    shot(100, "home", "B. Bell", 2, 2, player_id="2"),
]


def test_minutes_and_plus_minus_follow_the_substitutions():
    lines = {line.id: (line.minutes, line.plus_minus, line.started) for line in player_lines(PLAYS, NBA)}
    assert lines == {"1": (12, 0, True), "2": (18, 4, True), "3": (6, -2, False), "4": (12, 0, True)}


def test_starters_are_announced_or_derived_from_a_whole_first_period():
    assert [len(side) for side in (starters_of(PLAYS, NBA).home, starters_of(PLAYS, NBA).away)] == [2, 1]
    assert starters_of(PLAYS, NBA).away == (Player("D. Dunn", "4"),)
    assert starters_of(PLAYS[:-1], NBA) == starters_of(PLAYS[3:], NBA) == Starters()
    lineup = Play("", 1, 720, "substitution", "away", lineup=(Player("Fox"),))
    assert starters_of([lineup], NBA) == starters_of([lineup, *PLAYS], NBA) == Starters((), (Player("Fox"),))


@pytest.mark.parametrize("form", ["v2", "live"])
def test_a_real_game_agrees_with_the_official_box_score(form):
    folder = real_data("feeds/nba_live")
    v2 = pl.scan_parquet(real_data("playbyplay_v2/2020-21.parquet")).filter(
        pl.col("GAME_ID").cast(pl.Int64) == 22000001
    )
    source = v2.collect() if form == "v2" else folder / "playbyplay_0022000001.json"
    [(details, plays)] = read_games([folder / "boxscore_0022000001.json", source])
    box = json.loads((folder / "boxscore_0022000001.json").read_text())["game"]
    official = {
        str(one["personId"]): one["statistics"]
        for team in ("homeTeam", "awayTeam")
        for one in box[team]["players"]
    }
    lines = player_lines(plays, NBA)
    assert len(lines) > 24
    for line in lines:
        own = official[line.id]
        assert (line.free_throws_made, line.free_throws_tried) == (
            own["freeThrowsMade"],
            own["freeThrowsAttempted"],
        )
        assert line.minutes == pytest.approx(int(own["minutes"][2:4]) + 0.5, abs=0.6)
        assert line.plus_minus == pytest.approx(
            own["plusMinusPoints"], abs=4
        )  # Not free throws after a change.
    derived = starters_of(plays, NBA)
    assert {one.id for one in derived.home + derived.away} == {
        one.id for one in details.starters.home + details.starters.away
    }
    last = replay(plays, None, NBA)[-1]
    assert final_score(plays) == (last.home_score, last.away_score)


def test_espn_names_the_starters_that_its_plays_show():
    [(details, plays)] = read_games(real_data("feeds/espn/summary_nba_401585135_final.json"))
    derived = starters_of(plays, NBA)
    for named, shown in ((details.starters.home, derived.home), (details.starters.away, derived.away)):
        assert {short_name(one.name) for one in named} == {short_name(one.name) for one in shown}

"""Files that contradict themselves or the games table."""

import datetime
import json

import polars as pl
import pytest
from msgspec.structs import replace

from tests.feeds.nba_samples import GAME, live_table, read, read_frame, v2_table
from tests.feeds.providers import (
    ESPN_ID,
    NBA_ID,
    TIP_OFF,
    espn_summary,
    made_up_game,
    nba_play_by_play,
    sportradar_play_by_play,
)
from winprob.errors import InputError
from winprob.feeds.documents import with_known
from winprob.feeds.espn import documents as espn
from winprob.feeds.nba import live as nba_live
from winprob.game.details import Details
from winprob.game.machine import replay

PLAYS = made_up_game().plays
HOME, AWAY = replay(PLAYS)[-1][2:4]


def swapped(plays):
    return [replace(play, home_score=play.away_score, away_score=play.home_score) for play in plays]


def saved(tmp_path, document, games=None):
    (tmp_path / "game.json").write_text(json.dumps(document))
    (tmp_path / "games.csv").write_text(games or "")
    return read(tmp_path / "game.json", games=tmp_path / "games.csv" if games else None)


def test_a_v2_score_with_the_home_side_first_is_refused(tmp_path):
    table = v2_table().with_columns(pl.col("SCORE").str.replace(r"(\d) - (\d)", "$2 - $1"))
    games, [error] = read_frame(table, tmp_path)
    assert not games
    assert "after play 9, by the away side, it is home 2, away 0" in error


@pytest.mark.parametrize("start", [0, len(PLAYS) * 3 // 4])
def test_swapped_scores_in_a_document_are_refused(start):
    plays = PLAYS[:start] + swapped(PLAYS[start:])
    with pytest.raises(InputError, match="the scores or the sides are swapped"):
        espn.read_summary(espn_summary(plays))
    with pytest.raises(InputError, match=r"the scores or the sides are swapped|is listed as"):
        nba_live.read_play_by_play(nba_play_by_play(plays), made_up_game().details)


def test_one_basket_credited_to_the_wrong_side_is_survived():
    place = next(k for k, play in enumerate(PLAYS) if k > 100 and play.points and play.team == "home")
    plays = [replace(play, team="away") if k == place else play for k, play in enumerate(PLAYS)]
    assert replay(espn.read_summary(espn_summary(plays)).plays)[-1][2:4] == (HOME, AWAY)


def test_two_games_under_one_id_are_refused(tmp_path):
    second = [replace(play, play_id=f"9{play.play_id}00") for play in made_up_game(2).plays]
    with pytest.raises(InputError, match="contradicts itself"):
        espn.read_summary(espn_summary(PLAYS + second))
    others = v2_table().with_columns(
        pl.col("EVENTNUM") + 100, pl.col("PLAYER1_TEAM_ABBREVIATION").replace("DET", "BOS")
    )
    games, [error] = read_frame(pl.concat([v2_table(), others]), tmp_path)
    assert not games
    assert "DET and BOS are both the home side" in error


def test_a_score_that_rises_with_no_known_basket_is_refused(tmp_path):
    table = live_table().with_columns(actionType=pl.lit("canasta"), scoreHome=pl.int_range(pl.len()))
    games, [error] = read_frame(table, tmp_path)
    assert not games
    assert "none of its plays is a known kind of basket" in error


def test_baskets_that_nothing_gives_to_a_side_are_refused(tmp_path):
    games, [error] = read_frame(live_table().with_columns(scoreHome=None, scoreAway=None), tmp_path)
    assert (games, "neither their sides nor the score" in error) == ([], True)


def test_a_saved_sportradar_game_is_put_in_order_and_checked(tmp_path):
    late = replace(PLAYS[place := [play.points for play in PLAYS].index(2)], time=PLAYS[-1].time + 60)
    [game], _ = saved(
        tmp_path, sportradar_play_by_play([*PLAYS[:place], *PLAYS[place + 1 :], late], "closed")
    )
    assert (game.plays[place].play_id, replay(game.plays)[-1][2:4]) == (f"event-{late.play_id}", (HOME, AWAY))
    games, [error] = saved(tmp_path, sportradar_play_by_play(swapped(PLAYS)))
    assert (games, "swapped" in error) == ([], True)


def final_summary(plays, home, away):
    document = espn_summary(plays, "post")
    for side, score in zip(document["header"]["competitions"][0]["competitors"], (home, away), strict=True):
        side["score"] = str(score)
    return document


def test_a_final_without_a_closing_play_keeps_its_status(tmp_path):
    plays = [play for play in PLAYS if not play.kind.endswith("_end")]
    (tmp_path / "before.json").write_text(json.dumps(espn_summary([], "pre")))
    saved(tmp_path, final_summary(plays, HOME, AWAY))
    [game], errors = read(tmp_path / "before.json", tmp_path / "game.json")
    assert (game.details.status, errors) == ("final", [])


def test_plays_that_name_another_winner_than_the_final_score_are_refused(tmp_path):
    games, [error] = saved(tmp_path, final_summary(PLAYS, AWAY, HOME))
    assert not games
    assert f"final score is home {AWAY}, away {HOME}, but its plays end at home {HOME}, away {AWAY}" in error


@pytest.mark.parametrize(
    ("pick", "home_spread"),
    [
        ({"spread": -4.5, "details": "SA -4.5"}, 4.5),
        ({"spread": 4.5, "details": "NY -4.5"}, -4.5),
        ({"spread": -4.5, "details": "NY +4.5"}, 4.5),
        ({"spread": -4.5, "awayTeamOdds": {"favorite": True}}, 4.5),
        ({"spread": -1.5, "details": "NY -1.5", "awayTeamOdds": {"favorite": True}}, -1.5),
        ({"details": "SA -4.5"}, 4.5),
        ({"spread": -4.5, "details": "XYZ -4.5"}, -4.5),
        ({"spread": 0, "details": "EVEN"}, 0),
    ],
)
def test_espns_spread_takes_its_sign_from_the_named_favourite(pick, home_spread):
    assert espn.read_summary(espn_summary([]) | {"pickcenter": [pick]}).line.home_spread == home_spread


@pytest.mark.parametrize("teams", ["BOS,DEN", "DET,DEN", "BOS,", "Duke,Kansas", "MIA,BOS"])
def test_a_games_table_with_other_teams_is_refused(teams, tmp_path):
    v2_table().write_csv(tmp_path / "plays.csv")
    (tmp_path / "games.csv").write_text(f"game_id,home,away,home_spread\n{GAME},{teams},-9")
    games, [error] = read(tmp_path / "plays.csv", games=tmp_path / "games.csv")
    assert not games
    assert "is MIA at DET in its plays but is listed as" in error
    assert error.endswith("correct the listed id or teams")


@pytest.mark.parametrize(
    ("own", "listed"),
    [
        (("LAL", "LAC"), ("Los Angeles", "LA")),
        (("UNC", "UVA"), ("North Carolina", "Virginia")),
        (("UConn", "MSU"), ("Connecticut", "Michigan State")),
        (("DUKE", "UNC"), ("Duke Blue Devils", "Tar Heels")),
    ],
)
def test_a_games_table_may_spell_the_teams_its_own_way(own, listed):
    assert with_known(Details("g", *own), Details("g", *listed)).home == listed[0]


def test_teams_that_are_spelled_otherwise_and_swapped_are_refused():
    with pytest.raises(InputError, match="swap the listed teams"):
        with_known(Details("g", "DUKE", "UNC"), Details("g", "North Carolina", "Duke"))


@pytest.mark.parametrize(
    ("row", "problem"),
    [("NYK,SAS,-7,0.25", "favour different sides"), ("NYK,Knicks,-7,", "both home and away")],
)
def test_a_row_of_the_games_table_that_contradicts_itself_is_left_out(row, problem, tmp_path):
    table = f"game_id,home,away,home_spread,p_pregame\n{ESPN_ID},{row}"
    [game], [error] = saved(tmp_path, espn_summary(PLAYS), table)
    assert (game.details.home_spread, problem in error) == (None, True)


@pytest.mark.parametrize(
    ("document", "listed_id"),
    [(espn_summary, NBA_ID), (nba_play_by_play, ESPN_ID), (sportradar_play_by_play, "7")],
)
def test_a_line_under_another_providers_id_is_found_by_date_and_teams(document, listed_id, tmp_path):
    header = "game_id,date,home,away,home_spread\nearlier,2026-11-17,NYK,SAS,9\n"
    [game], errors = saved(tmp_path, document(PLAYS), f"{header}{listed_id},2026-11-18,NYK,SAS,-4.5")
    assert (game.details.home_spread, errors) == (-4.5, [])
    games, [error] = saved(tmp_path, document(PLAYS), f"{header}{listed_id},2026-11-18,SAS,NYK,-4.5")
    assert (games, "swap the listed teams" in error) == ([], True)


def test_a_tip_off_dates_a_game_unless_a_date_is_stated():
    evening, stated = Details("g", tip_off=TIP_OFF), datetime.date(2026, 11, 20)
    assert with_known(evening, None).date == datetime.date(2026, 11, 18)  # The 19th, in UTC.
    assert with_known(evening, Details("g", date=stated)).date == stated
    assert Details("g").dated().date is None

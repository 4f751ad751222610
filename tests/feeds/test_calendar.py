"""The kinds of game in a season, and the team heave that came in with 2025-26."""

import json

import pytest

from tests.feeds import providers as write
from tests.feeds.nba_samples import MIAMI, action, live_actions, live_document, live_table, read, read_frame
from winprob.errors import InputError
from winprob.feeds.espn import documents as espn
from winprob.feeds.nba import live as nba_live
from winprob.feeds.nba import scoreboard as nba_scoreboard
from winprob.feeds.nba import v3 as nba_v3
from winprob.feeds.sportradar import documents as sportradar
from winprob.game.machine import replay
from winprob.game.state import FINAL, REBOUND


def with_heave():
    heave = action(13, 4, 0.3, "heave", MIAMI, 3, 2, "MISS MIA HEAVE", subType="jumpshot", personId=0)
    *played, end = live_actions()
    return [*played, heave | {"qualifiers": ["heave"]}, end]


def test_a_heave_has_no_result_or_player_and_is_a_missed_three(tmp_path):
    [table], errors = read_frame(live_table(with_heave()), tmp_path)
    assert errors == []
    for plays in (nba_live.read_play_by_play(live_document(with_heave())).plays, table.plays):
        heave, (*_, missed, last) = plays[-2], replay(plays)
        assert (heave.kind, heave.team, heave.points, heave.value) == ("shot", "away", 0, 3)
        assert (heave.player, missed.phase, last.phase, last[2:4]) == (None, REBOUND, FINAL, (3, 2))


def test_a_heave_in_v3_has_only_its_location():
    heave = {"actionId": 1, "period": 1, "clock": "PT00M00.10S", "actionType": "Heave", "location": "h"}
    heave |= {"subType": "Team Field Goal Attempt", "teamId": 0, "shotValue": 0, "shotResult": ""}
    [play] = nba_v3.read_play_by_play(live_document([heave])).plays
    assert (play.kind, play.team, play.points, play.value) == ("shot", "home", 0, 3)


def test_a_scoreboard_lists_every_game_with_an_nba_team():
    def game(game_id, **teams):
        return write.nba_scoreboard(1, game_id)["scoreboard"]["games"][0] | teams

    def team(team_id, code):
        return {"teamId": team_id, "teamTricode": code}

    games = [
        game("0062500001"),
        game("0052500101"),
        game("0012500009", awayTeam=team(15016, "MEL")),
        game("0042500101", awayTeam=team(0, None)),
        game("0032500041", homeTeam=team(1, "STR"), awayTeam=team(2, "WLD")),
        game("0032500011", homeTeam=team(0, None), awayTeam=team(0, None), gameStatus=0),
    ]
    listed = nba_scoreboard.read_scoreboard({"scoreboard": {"games": games}}, pytest.fail)
    assert [(each.season_type, each.away) for each in listed] == [
        ("regular", "SAS"),
        ("play_in", "SAS"),
        ("preseason", "MEL"),
        ("playoffs", "TBD"),
    ]


def test_an_all_star_game_is_refused_by_name(tmp_path):
    (tmp_path / "game").write_text(json.dumps(live_document(game_id="0032500041")))
    games, [error] = read(tmp_path / "game")
    assert (games, "All-Star" in error) == ([], True)
    summary = write.espn_summary([])
    for side, code in zip(
        summary["header"]["competitions"][0]["competitors"], ("STARS", "WORLD"), strict=True
    ):
        side["team"]["abbreviation"] = code
    with pytest.raises(InputError, match="WORLD at STARS is not a game of the NBA's teams"):
        espn.read_summary(summary)


def test_a_visiting_club_is_not_taken_for_its_nba_namesake():
    visitor = {"id": "away", "market": "South East Melbourne", "name": "Phoenix", "alias": "SEM"}
    host = {"id": "home", "market": "New Orleans", "name": "Pelicans"}
    details = sportradar.read_play_by_play(write.sportradar_game() | {"home": host, "away": visitor}).details
    assert (details.home, details.away) == ("NOP", "SEM")

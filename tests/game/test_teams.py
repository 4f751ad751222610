import re

import pytest

from winprob.game.teams import colours, nickname, team_key, teams_of, tricode


@pytest.mark.parametrize(
    "name", [1610612744, "1610612744", "gs", " GSW", "Golden State", "golden-state warriors"]
)
def test_a_team_is_found_by_any_name(name):
    assert tricode(name, "nba") == "GSW"


@pytest.mark.parametrize(("league", "count"), [("nba", 30), ("wnba", 15)])
def test_no_name_belongs_to_two_teams(league, count):
    assert len({team.tricode for team in teams_of(league)}) == count
    for team in teams_of(league):
        names = (team.nba_id, team.nickname, f"{team.city} {team.nickname}", *team.aliases)
        assert {tricode(name, league) for name in names} == {team.tricode}
        assert re.fullmatch("(#[0-9a-f]{6}){1,2}", "".join(colours(team.tricode, league)))


def test_a_name_means_a_team_only_within_a_league():
    assert [tricode("Los Angeles", league) for league in ("nba", "wnba", "ncaa-men")] == [None, "LAS", None]
    assert [nickname("IND", league) for league in ("nba", "wnba", "fiba")] == ["Pacers", "Fever", "IND"]
    assert [team_key("Memphis", league) for league in ("nba", "ncaa-men")] == ["MEM", "memphis"]
    assert colours("MEM", "ncaa-men") == []


def test_a_team_that_has_moved_goes_by_todays_code():
    assert [tricode(name, "wnba") for name in ("SAN", "Tulsa Shock", "PHO")] == ["LVA", "DAL", "PHX"]


def test_an_unknown_team_keeps_its_name():
    assert (nickname("Real Madrid", "nba"), tricode("Real Madrid", "nba")) == ("Real Madrid", None)


@pytest.mark.parametrize("side", ["No", "Washington", "Utah", "Cha"])
def test_a_side_of_an_outside_series_is_not_taken_for_a_team(side):
    assert (nickname(side, "nba"), colours(side, "nba")) == (side, [])

import pytest

from winprob.game.teams import TEAMS, nickname, tricode


@pytest.mark.parametrize(
    "name", [1610612744, "1610612744", "gs", " GSW", "Golden State", "golden-state warriors"]
)
def test_a_team_is_found_by_any_name(name):
    assert tricode(name) == "GSW"


def test_no_name_belongs_to_two_teams():
    assert len({team.tricode for team in TEAMS}) == 30
    for team in TEAMS:
        names = (team.nba_id, team.nickname, f"{team.city} {team.nickname}", *team.aliases)
        assert set(map(tricode, names)) == {team.tricode}
    assert tricode("Los Angeles") is None


def test_an_unknown_team_keeps_its_name():
    assert (nickname("POR"), nickname("Real Madrid"), tricode("Real Madrid")) == (
        "Trail Blazers",
        "Real Madrid",
        None,
    )


@pytest.mark.parametrize("side", ["No", "Washington", "Utah", "Cha"])
def test_a_side_of_an_outside_series_is_not_taken_for_a_team(side):
    assert nickname(side) == side

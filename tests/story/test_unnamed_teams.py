import winprob


def test_a_biggest_play_swings_to_a_side_where_the_teams_have_no_codes():
    plays = {"period": [4, 4, 4], "clock": ["4:00", "3:50", "3:40"], "home_score": [0, 3, 3]}
    table = winprob.leaders(plays | {"away_score": [0, 0, 2]}, table="plays", model="brownian")
    assert table["swing_to"].to_list()[:2] == ["home", "away"]

from tests.game.scripts import made, missed, reading
from winprob.game.machine import replay


def home_scores(*plays):
    return [state.home_score for state in replay(plays)]


def test_points_add_up_where_no_score_is_stated():
    assert home_scores(made("home"), made("away"), made("home", 3)) == [2, 2, 5]


def test_a_list_that_starts_in_mid_game_takes_the_stated_score():
    assert home_scores(made("home", period=3, home_score=70), made("home", period=3)) == [70, 72]


def test_a_score_that_dips_for_one_play_is_ignored():
    plays = [missed("away", home_score=score) for score in (40, 38, 40)]
    assert home_scores(*plays) == [40, 40, 40]


def test_a_basket_counts_although_its_stated_score_is_stale():
    assert home_scores(reading(40, 0), made("home", home_score=40), made("home", home_score=44)) == [
        40,
        42,
        44,
    ]


def test_a_lower_score_is_believed_the_second_time():
    plays = [made("home", 3, home_score=3), missed("away", home_score=2), made("home", home_score=4)]
    assert home_scores(*plays) == [3, 3, 4]


def test_a_score_stated_too_early_gives_way_to_the_sum_of_the_plays():
    assert home_scores(made("home", home_score=10), made("home", home_score=4)) == [10, 4]


def test_a_scoreboard_is_believed_at_once():
    assert home_scores(reading(88, 0), reading(58, 0)) == [88, 58]

import datetime

import pytest

from tests.feeds.nba_samples import GAME
from winprob.errors import InputError
from winprob.feeds.files.games_table import read_games_table
from winprob.game.details import Details


@pytest.fixture
def listed(tmp_path):
    def read(text):
        (tmp_path / "games.csv").write_text(text)
        errors = []
        return read_games_table(tmp_path / "games.csv", errors.append), list(map(str, errors))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"game_id,date,home,away,home_score,home_spread,total\n{GAME},2024-11-12,DET,MIA,unread,1.5,214.5",
        "Lines\n\nGame ID;Game date;Home team;Away;Home spread;Total\n"
        "22400002;12 November 2024;Pistons;miami;+1,5;214,5",
    ],
)
def test_teams_date_and_lines_are_read(listed, text):
    details = Details(GAME, "DET", "MIA", datetime.date(2024, 11, 12), home_spread=1.5, total=214.5)
    assert listed(text) == ({GAME: details}, [])


def test_a_missing_spread_stays_missing_and_a_pick_is_zero(listed):
    games, _ = listed("game_id,home_spread\na,\nb,PK")
    assert [game.home_spread for game in games.values()] == [None, 0]


@pytest.mark.parametrize("row", ["b,lots,200", "b,-150,200", "b,1,2", "a,2,200"])
def test_a_bad_row_is_named_and_the_others_stand(listed, row):
    games, [error] = listed(f"game_id,home_spread,total\na,1,200\n{row}\nc,3,200")
    assert {name: game.home_spread for name, game in games.items()} == {"a": 1, "c": 3}
    assert "games.csv, line 3" in error


@pytest.mark.parametrize("last", ["Total,430", "Grand total:,", "TOTAL,430\nAverage,215"])
def test_a_row_of_totals_is_no_game(listed, last):
    games, errors = listed(f"game_id,total\na,200\nb,230\n{last}")
    assert (list(games), errors) == (["a", "b"], [])


def test_a_table_with_no_games_is_refused(listed):
    with pytest.raises(InputError, match="has a header but no games"):
        listed("game_id,home_spread\n")


def test_a_spread_of_unknown_sign_is_refused(listed):
    with pytest.raises(InputError, match="negative when the home side is favoured"):
        listed("game_id,home,spread\na,DET,3")

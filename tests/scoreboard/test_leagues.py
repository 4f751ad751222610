"""Boards of halves and of ten-minute quarters."""

import pytest

from tests.scoreboard.boards import Board
from winprob.game.details import Details
from winprob.game.ending import closing_plays
from winprob.game.leagues import LEAGUES, rules_of
from winprob.game.machine import replay

COLLEGE, FIBA = rules_of("ncaa-men"), rules_of("fiba")
FIRST_HALF = ["1 20:00 0-0", "1 10:00 20-15", "1 0:20 40-30", "1 0:00 40-30"]


def counting_down(period, start, score):
    return [f"{period} {clock} {score}" for clock in range(start, -1, -2)]


@pytest.mark.parametrize("rules", LEAGUES.values(), ids=LEAGUES)
def test_a_game_airs_from_its_tip_and_not_from_its_warm_up(rules):
    board = Board(rules).each(counting_down(1, 1800, "0-0"))
    assert [play.clock for play in board.list.plays] == [rules.period_s]
    board.each([f"1 {rules.period_s} 0-0", f"1 {rules.period_s - 2} 0-0"])
    assert [play.clock for play in board.list.plays] == [rules.period_s, rules.period_s - 2]


@pytest.mark.parametrize(
    ("period", "start", "reset_first", "last"),
    [
        (1, 900, False, "1 0:00 40-30"),
        (1, 1200, False, "1 0:00 40-30"),
        (2, 900, False, "1 0:00 40-30"),
        (2, 900, True, "2 20:00 40-30"),
        (2, 1200, False, "2 12:02 40-30"),
    ],
)
def test_half_time_is_not_taken_for_the_second_half(period, start, reset_first, last):
    board = Board(COLLEGE).each([*FIRST_HALF, *["2 20:00 40-30"] * reset_first])
    assert board.each(counting_down(period, start, "40-30")).on_air == last
    board.each(["2 20:00 40-30", "2 19:40 42-30"])
    assert board.rows == [*FIRST_HALF, "2 20:00 40-30", "2 19:40 42-30"]


def test_a_break_on_a_reset_clock_is_not_a_ten_minute_quarter():
    quarter = ["1 10:00 0-0", "1 5:00 9-8", "1 0:00 20-18", "2 10:00 20-18"]
    assert Board(FIBA).each([*quarter, *counting_down(2, 150, "20-18")]).rows == quarter


@pytest.mark.parametrize(("rules", "ends"), [(COLLEGE, True), (FIBA, False)])
def test_only_the_last_period_ends_a_game(rules, ends):
    plays = Board(rules).each(["2 1:00 60-50", "2 0:00 62-50"]).list.plays
    assert (
        bool(closing_plays(Details("g", league=rules.league), plays, replay(plays, None, rules)[-1])) == ends
    )

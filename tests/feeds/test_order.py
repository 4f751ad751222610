"""Plays that were filed late, or saved in another order."""

import random

import polars as pl
import pytest
from msgspec.structs import replace

from tests.feeds.nba_samples import live_actions, live_table, read_frame
from tests.feeds.providers import espn_summary, made_up_game, nba_play_by_play, play, scored
from winprob.feeds.espn import documents as espn
from winprob.feeds.nba import live as nba_live
from winprob.feeds.order import in_game_order
from winprob.game.leagues import NBA
from winprob.game.machine import replay
from winprob.game.state import FINAL, LIVE

READERS = {
    "espn": lambda plays: espn.read_summary(espn_summary(plays, "post")).plays,
    "liveData": lambda plays: nba_live.read_play_by_play(nba_play_by_play(plays)).plays,
}


def ids(plays):
    return [int(play.play_id) for play in plays]


def filed(plays, *numbers, **options):
    return in_game_order([plays[number - 1] for number in numbers], NBA, **options)


def basket(team, clock, period=1):
    return play("shot", team, clock, period, points=2, value=2)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("seed", range(5))
def test_late_plays_leave_every_baskets_score_and_the_final(reader, seed):
    plays, chance = list(made_up_game().plays), random.Random(seed)
    for _ in range(20):
        place = chance.randrange(len(plays))
        plays.insert(chance.choice([len(plays), place + chance.randrange(1, 30)]), plays.pop(place))

    def scores(plays):
        states = replay(plays)
        return [state[2:4] for play, state in zip(plays, states, strict=True) if play.points], states[-1][2:5]

    late = READERS[reader](plays)
    assert scores(late) == scores(READERS[reader](made_up_game().plays))
    assert [play.sequence for play in late] == list(range(len(late)))


@pytest.mark.parametrize("reader", READERS)
def test_a_document_may_have_its_newest_play_first(reader):
    assert READERS[reader](made_up_game().plays[::-1]) == READERS[reader](made_up_game().plays)


def test_a_few_late_rows_of_a_table_go_where_their_clock_puts_them(tmp_path):
    table = live_table(live_actions()[:9] + [live_actions()[9] | {"actionNumber": n} for n in range(20, 40)])
    late = pl.concat([table.slice(1), table.head(1)])
    assert read_frame(late, tmp_path) == read_frame(table, tmp_path)


TRIP = scored(
    basket("away", 30, 4),
    play("foul", "away", 0, 4, foul="shooting"),
    *(play("free_throw", "home", 0, 4, points=1, attempt=k, attempts=3) for k in (1, 2, 3)),
    play("period_end", None, 0, 4),
)


@pytest.mark.parametrize(
    "order", [(1, 2, 4, 5, 6, 3), (1, 3, 4, 5, 6, 2), (1, 2, 3, 4, 6, 5), (2, 3, 4, 5, 6, 1)]
)
def test_plays_on_one_clock_go_by_their_scores_and_before_the_horn(order):
    assert ids(filed(TRIP, *order)) == [1, 2, 3, 4, 5, 6]


def test_a_late_foul_goes_before_its_free_throws_without_a_score_to_say_so():
    plays = scored(play("foul", "away", 99), play("free_throw", "home", 99), basket("away", 80))
    assert ids(filed([replace(one, home_score=None) for one in plays], 2, 3, 1)) == [1, 2, 3]


def test_a_late_play_may_state_the_score_of_when_it_was_filed():
    plays = scored(basket("home", 700), basket("away", 680), basket("home", 660), basket("home", 640))
    plays[1] = replace(plays[1], home_score=6)
    assert [state[2:4] for state in replay(filed(plays, 1, 3, 4, 2))] == [(2, 0), (2, 2), (4, 2), (6, 2)]


def test_a_mistyped_clock_does_not_become_the_latest_play():
    plays = scored(*(basket("home", clock, 4) for clock in (620, 5, 590, 570, 550)))
    assert ids(filed(plays, 1, 2, 3, 4, 5)) == [1, 2, 3, 4, 5]


def test_a_premature_end_does_not_end_a_game_that_may_go_on():
    plays = scored(basket("home", 30, 4), play("period_end", None, 0, 4), play("turnover", "away", 20, 4))
    assert replay(in_game_order(plays, NBA, may_go_on=True))[-1].phase == LIVE
    assert replay(in_game_order(plays, NBA))[-1].phase == FINAL


def test_a_basket_that_the_end_has_counted_is_late_even_in_a_game_that_may_go_on():
    plays = scored(basket("home", 30, 4), basket("home", 20, 4), play("period_end", None, 0, 4))
    assert replay(filed(plays, 1, 3, 2, may_go_on=True))[-1][2:5] == (4, 0, FINAL)

"""ncaahoopR's tables, with and without the columns that say which side acted."""

import datetime
import random

import polars as pl
import pytest

from tests.feeds.nba_samples import read, read_frame
from winprob.game.machine import replay
from winprob.game.plays import Player
from winprob.game.state import FINAL

# The half, the clock, the sentence, the home and away scores, and what the reader should make of them.
ROWS = [
    (1, "20:00", "PLAY", 0, 0, "period_start", None),
    (1, "20:00", "Jump Ball won by Memphis", 0, 0, "jump_ball", "home"),
    (1, "19:40", "Al Ames missed Three Point Jumper.", 0, 0, "shot", "home"),
    (1, "19:40", "Gus Block Block.", 0, 0, "block", "away"),
    (1, "19:38", "Bo Bell Jr. Defensive Rebound.", 0, 0, "rebound", "away"),
    (1, "19:20", "Gus Block made Layup. Assisted by Cy Cole Jr..", 0, 2, "shot", "away"),
    (1, "19:01", "Di Dunn Turnover.", 0, 2, "turnover", "home"),
    (1, "19:01", "Bo Bell Jr. Steal.", 0, 2, "steal", "away"),
    (1, "18:55", "Foul on Ed Eddy.", 0, 2, "foul", "home"),
    (1, "18:55", "Official TV Timeout", 0, 2, "timeout", None),
    (1, "18:55", "Gus Block missed Free Throw.", 0, 2, "free_throw", "away"),
    (1, "18:55", "Northern State Deadball Team Rebound.", 0, 2, "other", "away"),
    (1, "18:55", "Gus Block made Free Throw.", 0, 3, "free_throw", "away"),
    (1, "0:00", "End of 1st half", 0, 3, "period_end", None),
    (2, "9:00", "Technical Foul on Cy Cole Jr..", 0, 3, "foul", "away"),
    (2, "9:00", "Al Ames made Free Throw.", 1, 3, "free_throw", "home"),
    (2, "0:09", "Memphis  Timeout", 1, 3, "timeout", "home"),
    (2, "0:00", "Al Ames made Three Point Jumper.", 4, 3, "shot", "home"),
    (2, "0:00", "End of Game", 4, 3, "game_end", None),
]


def table(rows=ROWS):
    columns = ("half", "time_remaining_half", "description", "home_score", "away_score")
    return (
        pl.DataFrame([row[:5] for row in rows], schema=columns, orient="row")
        .with_row_index("play_id", 1)
        .with_columns(
            game_id=401, date=pl.lit("2019-01-05"), home=pl.lit("Memphis"), away=pl.lit("Northern St")
        )
    )


def changed(place, **cells):
    frame = table()
    for column, cell in cells.items():
        frame[place, column] = cell
    return frame


def states(frame, tmp_path):
    [(details, plays)], errors = read_frame(frame, tmp_path)
    assert errors == []
    return replay(plays, None, details.rules)


def scores(frame, tmp_path):
    return [(state.home_score, state.away_score) for state in states(frame, tmp_path)]


def test_each_sentence_becomes_a_play_on_the_right_side(tmp_path):
    [(details, plays)], errors = read_frame(table(), tmp_path)
    assert errors == []
    assert (details.league, details.home, details.date) == ("ncaa-men", "Memphis", datetime.date(2019, 1, 5))
    assert [(play.kind, play.team) for play in plays] == [row[5:] for row in ROWS]
    assert [play.player for play in plays[1:5]] == [None, "Al Ames", "Gus Block", "Bo Bell Jr."]
    assert plays[5].assisted_by == Player("Cy Cole Jr.")
    assert [play.foul for play in plays if play.kind == "foul"] == [None, "technical"]
    assert {(play.attempt, play.attempts) for play in plays} == {(0, 0)}
    assert scores(table(), tmp_path) == [row[3:5] for row in ROWS]


def test_the_order_of_the_rows_does_not_matter(tmp_path):
    clean = read_frame(table(), tmp_path)
    for seed in range(3):
        assert read_frame(table()[random.Random(seed).sample(range(len(ROWS)), len(ROWS))], tmp_path) == clean


def test_the_current_columns_give_the_side_and_the_line(tmp_path):
    rows = [(1, "19:30", "Foul on Al Ames.", 0, 0), (1, "19:10", "Foul on Al Ames.", 0, 0)]
    frame = table(rows).with_columns(
        action_team=pl.Series(["home", "away"]), home_favored_by=6.5, total_line=pl.lit("NA"), win_prob=0.9
    )
    [(details, plays)], _ = read_frame(frame, tmp_path)
    assert [play.team for play in plays] == ["home", "away"]  # Two players of one name.
    assert (details.home_spread, details.total) == (-6.5, None)
    [(listed, _)], _ = read(tmp_path / "plays.csv", games={"game_id": [401], "home_spread": [-3]})
    assert listed.home_spread == -3


@pytest.mark.parametrize(
    ("sentence", "kind", "value", "player"),
    [
        ("Al Ames makes 24-foot three point jumper (Di Dunn assists)", "shot", 3, "Al Ames"),
        ("Al Ames misses free throw 1 of 2", "free_throw", 1, "Al Ames"),
        ("Al Ames missed", "shot", 0, "Al Ames"),
        ("Al Ames subbing out for Memphis", "substitution", 0, "Al Ames"),
        ("Flagrant 2 foul on Al Ames. (Ames ejected).", "foul", 0, "Al Ames"),
        ("Memphis 30 Second Timeout.", "timeout", 0, None),
        ("The roof is leaking", "other", 0, None),
    ],
)
def test_other_ways_to_say_it(tmp_path, sentence, kind, value, player):
    [(_, plays)], _ = read_frame(changed(2, description=sentence), tmp_path)
    assert (plays[2].kind, plays[2].value, plays[2].player) == (kind, value, player)


def test_a_basket_with_no_sentence_is_known_by_the_score(tmp_path):
    [(_, plays)], _ = read_frame(changed(5, description="null"), tmp_path)
    assert (plays[5].kind, plays[5].team, plays[5].points) == ("shot", "away", 2)


def test_a_basket_with_no_row_is_caught_up_with_before_the_next(tmp_path):
    assert scores(table(ROWS[:5] + ROWS[6:]), tmp_path)[7] == (0, 2)


@pytest.mark.parametrize("stale", [(1, 3), (6, 2)])
def test_a_stale_score_on_the_last_row_does_not_undo_the_winning_shot(tmp_path, stale):
    last = states(changed(18, home_score=stale[0], away_score=stale[1]), tmp_path)[-1]
    assert (last.home_score, last.away_score, last.phase) == (4, 3, FINAL)


def test_the_final_score_on_an_earlier_row_at_the_horn_is_not_seen(tmp_path):
    horn = [
        (2, "0:00", f"Al Ames {words}.", 4, 3) for words in ("missed Layup", "made Layup", "made Free Throw")
    ]
    assert scores(table(ROWS[:17] + horn + ROWS[18:]), tmp_path)[17:] == [(1, 3), (3, 3), (4, 3), (4, 3)]


def test_a_game_that_stops_at_its_last_play_ends_only_if_it_is_decided(tmp_path):
    def last_phase(clock):
        return states(
            table([*ROWS[:16], (2, clock, "Bo Bell Jr. made Three Point Jumper.", 1, 6)]), tmp_path
        )[-1].phase

    assert last_phase("0:03") == FINAL
    assert last_phase("3:00") != FINAL


def test_one_impossible_clock_is_a_slip_but_many_are_another_game(tmp_path):
    assert states(changed(4, time_remaining_half="29:38"), tmp_path)[4].clock == 19 * 60 + 40
    games, [error] = read_frame(table().with_columns(pl.col("half") + 2), tmp_path)
    assert games == []
    assert "line 2: time_remaining_half is '20:00', which is more than the period's length" in error

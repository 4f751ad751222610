import polars as pl
import pytest

from tests.feeds.nba_samples import (
    DETROIT,
    MIAMI,
    action,
    live_actions,
    live_document,
    live_table,
    read_frame,
)
from winprob.feeds.nba.live import read_play_by_play
from winprob.game.machine import replay
from winprob.game.state import AWAY, FINAL


def test_the_table_gives_the_documents_plays(tmp_path):
    def facts(plays):
        return [(p.play_id, p.clock, p.kind, p.team, p.points, p.foul, p.attempt, p.attempts) for p in plays]

    [(details, plays)], errors = read_frame(live_table(), tmp_path)
    assert (details.home, details.away, errors) == ("DET", "MIA", [])
    assert facts(p for p in plays if p.play_id.isdigit()) == facts(
        read_play_by_play(live_document()).plays[2:-1]
    )
    assert [play.player for play in plays[1:5]] == ["B. Bell Jr.", "A. da Ames", None, "A. Double"]


def test_the_missing_period_rows_are_added(tmp_path):
    [(_, plays)], _ = read_frame(live_table(), tmp_path)
    added = [play.play_id for play in plays if not play.play_id.isdigit()]
    assert added == ["period_start-1", "period_end-1", "period_start-4", "game_end-4"]
    assert [play.sequence for play in plays] == list(range(len(plays)))
    last = replay(plays)[-1]
    assert (last.phase, last.tip_winner) == (FINAL, AWAY)


def test_a_shot_with_an_unknown_result_is_refused(tmp_path):
    games, [error] = read_frame(
        live_table().with_columns(pl.col("shotResult").replace("Made", "Good")), tmp_path
    )
    assert not games
    assert "line 8: shotResult is 'Good'" in error


def ending(clock, action_type, team, home, away, text="", **fields):
    baskets = [one | {"clock": "PT02M00.00S"} for one in live_actions()[8:-1]]
    return [
        *live_actions()[:8],
        *baskets,
        action(20, 4, clock, action_type, team, home, away, text, **fields),
    ]


@pytest.mark.parametrize(
    ("actions", "is_over"),
    [
        (live_actions()[:8], False),
        (live_actions()[:9], False),
        (ending(15, "rebound", DETROIT, 3, 2), True),
        (ending(15, "rebound", MIAMI, 3, 2), False),
        (ending(15, "rebound", MIAMI, 23, 2), True),
        (ending(90, "rebound", DETROIT, 23, 2), False),
        (ending(0, "rebound", MIAMI, 3, 3), False),
        (ending(0, "foul", DETROIT, 3, 2, qualifiers=["2freethrow"]), False),
    ],
)
def test_a_game_ends_only_if_nobody_would_play_on(actions, is_over, tmp_path):
    [(_, plays)], _ = read_frame(live_table(actions), tmp_path)
    assert (replay(plays)[-1].phase == FINAL) == is_over


def test_in_an_archive_only_the_last_game_can_be_cut_short(tmp_path):
    actions = ending(15, "rebound", MIAMI, 3, 2)
    games, _ = read_frame(pl.concat(live_table(actions, f"00224000{n}") for n in range(10, 30)), tmp_path)
    assert [game.plays[-1].kind == "game_end" for game in games] == [True] * 19 + [False]

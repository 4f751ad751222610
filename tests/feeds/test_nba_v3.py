import json

import polars as pl
import pytest

from tests.feeds.nba_samples import DETROIT, GAME, MIAMI, live_document, live_table, read, read_frame
from tests.needs import real_data
from winprob.feeds.nba.v3 import read_play_by_play
from winprob.game.machine import replay
from winprob.game.state import FINAL


def test_events_become_plays_and_the_tip_goes_to_the_receivers_side():
    rows = [
        ("period", "start", "", "", ""),
        ("Jump Ball", "", "h", "Ames", "Jump Ball Ames vs. Cole: Tip to Bell"),
        ("Turnover", "Bad Pass", "v", "Bell", "Bell Bad Pass Turnover"),
        ("", "", "h", "Ames", "Ames STEAL (1 STL)"),
        ("Made Shot", "Jump Shot", "h", "Ames", "Ames 3PT Jump Shot (3 PTS)"),
        ("Foul", "Defense 3 Second", "h", "Ames", ""),
        (
            "Free Throw",
            "Free Throw Technical",
            "v",
            "Bell",
            "MISS\N{NO-BREAK SPACE}Bell Free Throw Technical",
        ),
    ]
    actions = [
        dict(zip(("actionType", "subType", "location", "playerName", "description"), row, strict=True))
        | {"actionId": place, "period": 1, "clock": "PT12M00.00S", "scoreHome": ""}
        | {"teamTricode": {"h": "DET", "v": "MIA", "": ""}[row[2]]}
        for place, row in enumerate(rows)
    ]
    details, plays = read_play_by_play({"game": {"gameId": "0052400101", "actions": actions}})
    assert (details.home, details.away, details.season_type) == ("DET", "MIA", "play_in")
    assert [(play.kind, play.team, play.points, play.foul) for play in plays] == [
        ("period_start", None, 0, None),
        ("jump_ball", "away", 0, None),
        ("turnover", "away", 0, None),
        ("steal", "home", 0, None),
        ("shot", "home", 3, None),
        ("foul", "home", 0, "technical"),
        ("free_throw", "away", 0, "technical"),
    ]


def v3_table():
    rows = [
        (1, 1, "12:00", "period", "start", None, None, "Start of 1st Period", 0, 0),
        (2, 1, "12:00", "Jump Ball", None, "h", "Ames", "Jump Ball Ames vs. Cole: Tip to Bellic", None, None),
        (3, 1, "11:40", "Made Shot", "Layup", "v", "Bellić", "Bellic Layup (2 PTS)", 0, 2),
        (4, 4, "0:20", "Turnover", "Bad Pass", "v", "Bellić", "Bellic Bad Pass Turnover", None, None),
        (4, 4, "0:20", None, None, "h", "Ames", "Ames STEAL (1 STL)", None, None),
        (5, 4, "0:02", "Made Shot", "Jump Shot", "h", "Ames", "Ames 3PT Jump Shot (3 PTS)", 3, 2),
        (6, 4, "0:00", "period", "end", None, None, "End of 4th Period", 3, 2),
    ]
    names = "actionNumber period clock actionType subType location playerName description scoreHome scoreAway"
    return pl.DataFrame(rows, names.split(), orient="row").with_columns(
        gameId=pl.lit(GAME),
        actionId=pl.int_range(pl.len()) + 1,
        teamId=pl.col("location").replace_strict({"h": DETROIT, "v": MIAMI}, default=0),
        shotResult=pl.when(pl.col("actionType") == "Made Shot").then(pl.lit("Made")),
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda table: table,
        lambda table: table.reverse(),
        lambda table: table.drop("actionId"),
        lambda table: table.with_columns(pl.col("scoreHome", "scoreAway").fill_null(0).cast(pl.Float64)),
        lambda table: table.rename({"gameId": "GAME_ID", "actionType": "action_type"}),
    ],
)
def test_a_table(resave, tmp_path):
    [(details, plays)], errors = read_frame(resave(v3_table()), tmp_path)
    assert (details.home, details.away, errors) == ("DET", "MIA", [])
    assert [play.team for play in plays] == [None, "away", "away", "away", "home", "home", None]
    assert [state[2:4] for state in replay(plays)] == [(0, 0)] * 2 + [(0, 2)] * 3 + [(3, 2)] * 2
    assert replay(plays)[-1].phase == FINAL


def test_the_action_types_tell_v3_from_live_data(tmp_path):
    disguised = live_table().with_columns(actionId=1, location=pl.lit("Detroit"), subType=pl.lit(""))
    assert read_frame(disguised, tmp_path) == read_frame(live_table(), tmp_path)
    games, [error] = read_frame(v3_table().drop("actionId", "location", "scoreHome"), tmp_path)
    assert (games, "no column 'location'" in error) == ([], True)
    (tmp_path / "v3.json").write_text(json.dumps(live_document(v3_table().drop("actionId").to_dicts())))
    assert read(tmp_path / "v3.json") == read_frame(v3_table().drop("actionId"), tmp_path)


def test_a_game_of_the_other_format_in_the_same_table_is_refused(tmp_path):
    live = live_table(game_id="0022400003").rename({"game_id": "gameId"})
    for tables in ([v3_table(), live], [live, v3_table()]):
        [game], [error] = read_frame(pl.concat(tables, how="diagonal_relaxed"), tmp_path)
        assert game.details.game_id == tables[0]["gameId"][0]
        assert "'s word, among" in error


def test_the_captured_document_as_a_table_gives_the_same_plays(tmp_path):
    capture = real_data("feeds/nba_stats/playbyplayv3_0022400001.json")
    game = json.loads(capture.read_bytes())["game"]
    table = pl.DataFrame(game["actions"]).with_columns(gameId=pl.lit(game["gameId"]))
    assert read_frame(table, tmp_path) == read(capture)

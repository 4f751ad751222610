import json

import polars as pl
import pytest

from tests.needs import real_data
from winprob.feeds.documents import refuse
from winprob.feeds.files.games import read_games
from winprob.game.machine import replay
from winprob.game.state import AWAY, FINAL, HOME
from winprob.game.teams import tricode


def read(*paths):
    return read_games(paths, real_data("games.csv"), refuse)


def official_scores(name="games.csv"):
    table = pl.read_csv(real_data(name), infer_schema=False)
    scores = table.select(pl.col("game_id").str.zfill(10), pl.col("home_score", "away_score").cast(int))
    return {game_id: score for game_id, *score in scores.rows()}


def one_game(folder, game_id, tmp_path):
    year = int(game_id[3:5])
    season = pl.scan_parquet(real_data(f"{folder}/20{year}-{year + 1}.parquet"))
    season.filter(pl.first() == game_id).sink_parquet(path := tmp_path / f"{folder}.parquet")
    [game] = read(path)
    return game


@pytest.mark.parametrize(
    ("folder", "count"), [("playbyplay_v2", 14_777), ("playbyplay_live/2023-24.parquet", 1312)]
)
def test_every_game_reaches_its_final_with_the_right_winner(folder, count):
    official, right_score = official_scores(), []
    for details, plays in read(real_data(folder)):
        states = replay(plays)
        home, away = official[details.game_id]
        last = states[-1]
        assert last.phase == FINAL, details.game_id
        assert (last.home_score > last.away_score) == (home > away), details.game_id
        first_final = [state.phase for state in states].index(FINAL)
        assert {state.phase for state in states[first_final:]} == {FINAL}, details.game_id
        right_score.append((last.home_score, last.away_score) == (home, away))
    assert len(right_score) == count
    assert sum(right_score) >= 0.999 * count


def test_every_captured_document_reaches_its_official_score():
    official = official_scores() | {"0022400001": [116, 117]}
    games = list(read(*real_data("feeds").glob("nba_*/playbyplay*")))
    assert len(games) == 8
    for details, plays in games:
        assert replay(plays)[-1][2:5] == (*official[details.game_id], FINAL)


@pytest.mark.parametrize("folder", ["playbyplay_v2", "playbyplay_live"])
def test_the_derived_ball_agrees_with_live_data(folder, tmp_path):
    agrees = []
    for file in real_data("feeds/nba_live").glob("playbyplay*"):
        document = json.loads(file.read_text())["game"]
        holders = {str(action["actionNumber"]): action["possession"] for action in document["actions"]}
        details, plays = one_game(folder, document["gameId"], tmp_path)
        for before, play in zip(replay(plays), plays[1:], strict=False):
            # The reduced table has no jump balls, so nobody has the ball before its first play.
            if play.kind in ("shot", "turnover") and (
                folder == "playbyplay_v2" or before.clock < 720 or before.period > 1
            ):
                agrees.append(
                    before.ball == (HOME if tricode(holders[play.play_id], "nba") == details.home else AWAY)
                )
    assert len(agrees) > 1000
    assert sum(agrees) >= 0.995 * len(agrees)


def endings(path, table="games.csv"):
    games = read_games([path], real_data(table), refuse)
    return {details.game_id: replay(plays)[-1][2:5] for details, plays in games}


@pytest.mark.parametrize(
    ("folder", "number"), [("playbyplay_v2", "EVENTNUM"), ("playbyplay_live", "actionNumber")]
)
def test_a_season_sorted_by_event_number_ends_on_the_same_scores(folder, number, tmp_path):
    season = real_data(f"{folder}/2024-25.parquet")
    pl.read_parquet(season).sort(pl.first(), number).write_parquet(tmp_path / "sorted.parquet")
    assert endings(tmp_path / "sorted.parquet") == endings(season)


def test_every_v3_game_reaches_its_official_score():
    official = official_scores("leagues/nba/games.csv")
    ends = endings(real_data("leagues/nba/plays_2025-26_v3.parquet"), "leagues/nba/games.csv")
    assert len(ends) == 615
    assert ends == {game_id: (*official[game_id], FINAL) for game_id in ends}

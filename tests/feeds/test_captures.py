"""The real captures from every provider."""

import json

import polars as pl
import pytest

from tests.needs import real_data
from winprob.feeds.documents import refuse
from winprob.feeds.espn import documents as espn
from winprob.feeds.files.games import read_games
from winprob.feeds.nba import odds as nba_odds
from winprob.feeds.nba import scoreboard as nba_scoreboard
from winprob.game.details import Game
from winprob.game.machine import replay
from winprob.game.state import FINAL
from winprob.models import load_model
from winprob.timeline import timelines

# Each game's home and away score, and whether it has ended.
SCORES = {
    "nba_live/playbyplay_0022000001.json": [(125, 99, True)],
    "nba_live/playbyplay_0022000180.json": [(124, 97, True)],
    "nba_live/playbyplay_0022100748_3ot.json": [(120, 124, True)],
    "nba_live/playbyplay_0022100849.json": [(103, 93, True)],
    "nba_live/playbyplay_0022400196.json": [(98, 107, True)],
    "nba_stats/playbyplayv2_0021600270.json": [(126, 115, True)],
    "nba_stats/playbyplayv2_0021900001.json": [(130, 122, True)],
    "nba_stats/playbyplayv3_0022400001.json": [(116, 117, True)],
    "espn/summary_nba_401585135_final.json": [(133, 131, True)],
    "espn/summary_nba_401705066_live.json": [(85, 78, False)],
    "espn/summary_nba_401810570_live.json": [(87, 100, False)],
    "sportradar/pbp_0d996d35.json": [(148, 144, True)],
    "sportradar/push_20230719_a.ndjson": [(59, 63, False), (82, 78, False)],
    "sportradar/push_20230719_b.ndjson": [(142, 143, True)],
    "sportradar/push_v7_example.txt": [(7, 0, False)],
}
# The same games in the PlayByPlayV2 archive.
NBA_IDS = {name: name[20:30] for name in SCORES if name.startswith("nba_live")} | {
    "nba_stats/playbyplayv2_0021600270.json": "0021600270",
    "nba_stats/playbyplayv2_0021900001.json": "0021900001",
    "espn/summary_nba_401585135_final.json": "0022300507",
    "espn/summary_nba_401705066_live.json": "0022400500",
    "sportradar/pbp_0d996d35.json": "0021801106",
    "sportradar/push_20230719_b.ndjson": "0021800048",
}


def games_in(path, table=None):
    return list(read_games([path], table, refuse))


def document(name):
    return json.loads(real_data(f"feeds/{name}").read_bytes())


@pytest.mark.parametrize("name", SCORES)
def test_every_capture_reaches_its_score(name):
    ends = [replay(game.plays)[-1] for game in games_in(real_data(f"feeds/{name}"))]
    assert [(end.home_score, end.away_score, end.phase == FINAL) for end in ends] == SCORES[name]


def test_two_formats_of_a_game_agree_at_made_shots(tmp_path):
    seasons = {f"20{game_id[3:5]}-{int(game_id[3:5]) + 1}" for game_id in NBA_IDS.values()}
    wanted = pl.col("GAME_ID").cast(pl.Int64).is_in([int(game_id) for game_id in NBA_IDS.values()])
    for season in seasons:
        rows = pl.scan_parquet(real_data(f"playbyplay_v2/{season}.parquet")).filter(wanted)
        rows.collect().write_parquet(tmp_path / f"{season}.parquet")
    archive = {game.details.game_id: game for game in games_in(tmp_path, real_data("games.csv"))}
    model = load_model("possession")

    def at_made_shots(details, plays):
        [(_, rows)] = timelines(model, [Game(details, plays)])
        made = (row for row, play in zip(rows, plays, strict=True) if play.kind == "shot" and play.points)
        return {(row.home_score, row.away_score): row.p_home for row in made}

    agreed = []
    for name, game_id in NBA_IDS.items():
        theirs = at_made_shots(*archive[game_id])
        ours = at_made_shots(archive[game_id].details, games_in(real_data(f"feeds/{name}"))[0].plays)
        agreed += [abs(p - theirs.get(score, -1)) <= 0.01 for score, p in ours.items()]
    print(f"{sum(agreed)} of {len(agreed)} made shots agree")
    assert len(agreed) > 800
    assert sum(agreed) >= 0.99 * len(agreed)


def test_a_folder_of_every_capture_gives_each_game_its_league():
    leagues = [game.details.rules.league for game in read_games([real_data("feeds")])]
    assert sorted(leagues) == ["nba"] * 15 + ["ncaa-women"] * 2


def test_the_scoreboards():
    mixed = nba_scoreboard.read_scoreboard(document("nba_live/scoreboard_20250106_mixed.json"), pytest.fail)
    assert {details.status for details in mixed} == {"scheduled", "live", "final"}
    assert {str(details.date) for details in mixed} == {"2025-01-06"}
    # ESPN's summary of one of them must lead to the same identity.
    late = espn.read_summary(document("espn/summary_nba_401705066_live.json")).details
    assert (late.date, late.home, late.away) in {(d.date, d.home, d.away) for d in mixed}
    finals = espn.read_scoreboard(document("espn/scoreboard_nba_final.json"), pytest.fail)
    assert [(str(details.date), details.status) for details in finals] == [("2024-12-01", "final")] * 10
    first = espn.read_scoreboard(document("espn/scoreboard_nba_pregame.json"), pytest.fail)[0]
    assert (first.home, first.status, first.season_type) == ("NYK", "scheduled", "preseason")


def test_the_odds_survive_a_book_with_its_sides_swapped_and_one_far_off():
    odds = nba_odds.read_odds(document("nba_live/odds_20250308_games_array.json"))
    assert -7.5 <= odds["0022400913"].latest.home_spread <= -6.5
    assert odds["0022400915"].latest.home_spread == -4.5


def test_espn_gives_its_line_and_ends_on_its_last_plays_probability():
    summary = espn.read_summary(document("espn/summary_nba_401585135_final.json"))
    assert (summary.line.home_spread, summary.line.total) == (3.5, 245.5)
    assert (len(summary.points), summary.points[-1].p_home) == (474, 1)

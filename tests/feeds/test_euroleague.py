"""The EuroLeague's play-by-play, as a table and as the API's document."""

import json

import polars as pl

from tests.feeds.nba_samples import read, read_frame
from winprob.feeds.files.euroleague import PERIOD_LISTS
from winprob.game.machine import replay
from winprob.game.plays import Player
from winprob.game.state import FINAL

CLUBS = {"MIL": "Milan Reds", "BAR": "Bari Blues"}
PLAYERS = {"P1": "MCADAM IV, AL", "P2": "BELL, BO", "P3": "COLE, CY"}
# PERIOD, MINUTE, MARKERTIME, PLAYTYPE, the club, the player and the points, then the kind and the side.
ROWS = [
    (1, 1, "", "BP", "", "", None, None, "period_start", None),
    (1, 1, "09:59", "JB", "BAR", "", None, None, "jump_ball", "away"),
    (1, 1, "09:40", "2FGM", "BAR", "P2", None, 2, "shot", "away"),
    (1, 1, "ND", "AS", "BAR", "P3", None, None, "other", "away"),
    (1, 1, "09:20", "3FGAB", "MIL", "P1", None, None, "shot", "home"),
    (1, 1, "09:20", "FV", "BAR", "P3", None, None, "block", "away"),
    (1, 1, "09:18", "O", "MIL", "", None, None, "rebound", "home"),
    (1, 1, "09:10", "RV", "MIL", "P1", None, None, "other", "home"),
    (1, 1, "09:10", "CM", "BAR", "P2", None, None, "foul", "away"),
    (1, 1, "09:11", "OUT", "BAR", "P2", None, None, "substitution", "away"),
    (1, 1, "09:11", "FTM   ", "MIL", "P1", 1, 2, "free_throw", "home"),
    (1, 1, "09:11", "FTM", "MIL", "P1", 2, 2, "free_throw", "home"),
    (4, 40, "00:30", "OF", "BAR", "P3", None, None, "foul", "away"),
    (4, 40, "00:30", "TO", "BAR", "P3", None, None, "turnover", "away"),
    (4, 40, "00:30", "TOUT", "MIL", "", None, None, "timeout", "home"),
    (4, 41, "", "EP", "", "", None, None, "period_end", None),
    (5, 41, "", "BP", "", "", None, None, "period_start", None),
    (5, 45, "00:10", "ST", "BAR", "P3", None, None, "steal", "away"),
    (5, 46, "", "EP", "", "", None, None, "period_end", None),
    (5, 46, "", "BP", "", "", None, None, "period_start", None),
    (5, 46, "04:40", "CMU", "BAR", "P3", None, None, "foul", "away"),
    (5, 50, "00:02", "3FGM", "MIL", "P1", 5, 2, "shot", "home"),
    (5, 51, "", "EG", "", "", None, None, "game_end", None),
]


def entries():
    names = ("PERIOD", "MINUTE", "MARKERTIME", "PLAYTYPE", "CODETEAM", "PLAYER_ID", "POINTS_A", "POINTS_B")
    return [
        dict(zip(names, row[:8], strict=True))
        | {
            "NUMBEROFPLAY": number,
            "CODETEAM": row[4].ljust(10),
            "TEAM": CLUBS.get(row[4]),
            "PLAYER": PLAYERS.get(row[5]),
        }
        for number, row in enumerate(ROWS, 1)
    ]


def table():
    return pl.DataFrame(entries()).with_columns(Season=2023, Gamecode=14)


def test_each_row_becomes_a_play(tmp_path):
    [(details, plays)], errors = read_frame(table(), tmp_path)
    assert (errors, details.game_id, details.league) == ([], "E2023_14", "fiba")
    assert (details.home, details.away, details.home_name) == ("MIL", "BAR", "Milan Reds")
    assert [(play.kind, play.team) for play in plays] == [row[8:] for row in ROWS]
    assert [play.foul for play in plays if play.kind == "foul"] == [None, "offensive", "flagrant"]
    assert [(play.value, play.points) for play in plays if play.kind == "shot"] == [(2, 2), (3, 0), (3, 3)]
    last = replay(plays, None, details.rules)[-1]
    assert (last.home_score, last.away_score, last.phase) == (5, 2, FINAL)


def test_the_minute_tells_overtimes_apart(tmp_path):
    [(_, plays)], _ = read_frame(table(), tmp_path)
    moments = [(play.period, play.clock) for play in plays[15:]]
    assert moments == [(4, 0), (5, 300), (5, 10), (5, 0), (6, 300), (6, 280), (6, 2), (6, 0)]


def test_free_throws_typed_a_second_before_their_foul_stay_after_it(tmp_path):
    [(_, plays)], _ = read_frame(table(), tmp_path)
    assert [(play.play_id, play.clock) for play in plays[8:12]] == [(str(n), 550) for n in range(9, 13)]


def test_the_players_are_kept(tmp_path):
    [(_, plays)], _ = read_frame(table(), tmp_path)
    assert (plays[2].player, plays[2].player_id, plays[2].assisted_by) == (
        "Bo Bell",
        "P2",
        Player("Cy Cole", "P3"),
    )
    assert plays[8].fouled == Player("Al McAdam IV", "P1")
    assert (plays[9].leaving, plays[9].entering) == (Player("Bo Bell", "P2"), None)
    assert (plays[6].player, plays[6].player_id, plays[12].fouled) == (None, None, None)


def test_scores_that_were_filled_in_or_rows_that_were_reversed_change_nothing(tmp_path):
    clean, points = read_frame(table(), tmp_path), pl.col("POINTS_A", "POINTS_B")
    for frame in (points.fill_null(0), points.forward_fill()):
        assert read_frame(table().with_columns(frame), tmp_path) == clean
    assert read_frame(table().reverse(), tmp_path) == clean


def test_the_document_takes_its_files_name_and_reads_as_the_table(tmp_path):
    document = {"Live": False, "CodeTeamA": "MIL"} | {
        key: [
            {name: cell for name, cell in row.items() if name != "PERIOD"}
            for row in entries()
            if row["PERIOD"] == period
        ]
        for period, key in enumerate(PERIOD_LISTS, 1)
    }
    for name in ("E2023_14.json", "game 7 (copy).JSON"):
        (tmp_path / name).write_text(json.dumps(document))
    assert read(tmp_path / "E2023_14.json") == read_frame(table(), tmp_path)
    assert read(tmp_path / "game 7 (copy).JSON")[0][0].details.game_id == "game-7-copy"


def test_a_bad_row_costs_only_its_own_game(tmp_path):
    other = table().with_columns(Gamecode=15)
    other[2, "MARKERTIME"] = "soon"
    [game], [error] = read_frame(pl.concat([table(), other]), tmp_path)
    assert game.details.game_id == "E2023_14"
    assert "line 27: MARKERTIME is 'soon'" in error


def test_a_table_with_nothing_to_tell_games_apart_is_one_game(tmp_path):
    [game], errors = read_frame(table().drop("Gamecode"), tmp_path)
    assert (game.details.game_id, errors) == ("plays", [])


def test_the_id_survives_a_spreadsheet_and_a_bad_one_is_named(tmp_path):
    for season, game_id in (("2023.0", "E2023_14"), ("U2023", "U2023_14")):
        [game], _ = read_frame(table().with_columns(Season=pl.lit(season)), tmp_path)
        assert game.details.game_id == game_id
    _, [error] = read_frame(table().with_columns(game_id=pl.lit("Milan v Bari")), tmp_path)
    assert "line 2: the game's id is 'Milan v Bari', but an id has only letters" in error

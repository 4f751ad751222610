"""`--results`, and the priors that `score` gives."""

import datetime
import io

import polars as pl
import pytest

from tests.needs import real_data, winprob
from tests.ratings.seasons import saved, season
from winprob import score
from winprob.errors import InputError
from winprob.feeds.files.results_table import read_results_table

HEADER = "date,home,away,home_score,away_score"


def read(tmp_path, *lines, league=None):
    (tmp_path / "results.csv").write_text("\n".join(lines))
    errors = []
    return read_results_table(tmp_path / "results.csv", errors.append, league), list(map(str, errors))


def test_a_bad_row_is_named_and_spares_the_others_and_a_fixture_is_passed_over(tmp_path):
    rows = (
        "2026-10-03,A,B,90,80",
        "2026-10-04,A,B,,",
        "2026-10-05,A,B,9o,80",
        ",A,B,70,80",
        "2026-10-06,A,B,80,80",
    )
    results, errors = read(tmp_path, HEADER, *rows, "2026-10-07,A,B,0,0", "2026-10-08,A,B,900,1")
    assert [(one.fixture.date.day, one.home_score, one.league) for one in results] == [(3, 90, None)]
    assert sorted(error.split("line ")[1][0] for error in errors) == ["4", "5", "6", "8"]


def test_the_away_side_may_be_the_visitor_and_a_forfeit_is_passed_over(tmp_path):
    rows = "2026-10-03,A,80,B,90", "2026-10-04,A,20,B,0", "2026-10-05,A,0,B,2"
    results, errors = read(tmp_path, "Match date,Visitor,Visitor Pts,Home,Home Pts", *rows)
    assert [(one.fixture.home, one.home_score, one.away_score) for one in results] == [("B", 90, 80)]
    assert errors == []


def test_a_table_without_scores_is_refused(tmp_path):
    with pytest.raises(InputError, match="has no column 'home_score'"):
        read(tmp_path, "date,home,away", "2026-10-03,A,B")


def test_columns_go_by_their_usual_names_and_an_id_says_the_league_and_the_preseason(tmp_path):
    header = "Game ID;Game Date;Home Team;Away Team;Home Points;Away Points;Neutral Site;season_type"
    rows = "22600001;2026-10-23;Knicks;SA;90;80;yes;", "12600001;2026-10-03;NYK;SAS;90;80;no;"
    others = "cup final;2026-10-24;A;B;90;80;;", "22600002;2026-10-25;A;B;90;80;;Pre-season"
    results, errors = read(tmp_path, header, *rows, *others, league="fiba")
    assert [(one.league, one.fixture.home, one.fixture.neutral) for one in results] == [
        ("nba", "Knicks", True),
        ("fiba", "A", False),
    ]
    assert errors == []


def test_score_says_where_each_prior_is_from_and_never_reads_the_games_table_s_scores(tmp_path):
    games = season(2)
    plays = saved(tmp_path / "plays.jsonl", *games[::-1])
    first, last = games[0].details, games[-1].details
    table = tmp_path / "games.csv"
    table.write_text(
        f"game_id,{HEADER},home_spread\n{last.game_id},,,,,,-3\nold,2026-09-01,{first.home},{first.away},120,60,\n"
    )

    def scored(*options):
        done = winprob("score", plays, "--games", table, "--model", "brownian", "--summary", *options)
        return pl.read_csv(io.StringIO(done.stdout)).reverse(), done.stderr

    plain, notices = scored()
    assert plain["prior"].to_list() == ["none"] * 3 + ["ratings"] * 2 + ["spread"]
    assert plain["rated_spread"].is_not_null().to_list() == [False] * 3 + [True] * 2 + [False]
    assert "no spread for 3 of 6 games" in notices
    assert "2 of 6 games have no line, so their prior is from ratings" in notices
    told = score(plays, results=pl.read_csv(table).drop_nulls("date"), model="brownian").filter(
        game_id=first.game_id
    )
    assert scored("--results", table)[0]["rated_spread"][0] == told["rated_spread"][0] < -8
    even = score(plays, model="brownian", no_spread=True).group_by("game_id").first()
    assert (set(even["prior"]), even["p_home"].max() < 0.53) == ({"none"}, True)


def test_real_games_get_priors_near_their_lines_whatever_else_is_in_the_input():
    table = pl.read_csv(real_data("leagues/nba/games.csv"), infer_schema=False)
    table = table.filter(pl.col("date").is_between(pl.lit("2025-12-01"), pl.lit("2025-12-09")))
    plays = pl.scan_parquet(real_data("leagues/nba/plays_2025-26_v3.parquet"))
    plays = plays.filter(pl.col("gameId").is_in(table["game_id"].implode())).collect()
    options = {"model": "brownian", "summary": True}
    games = score(plays, table.drop("home_spread"), results=table, **options).join(table, "game_id")
    assert len(games) > 25
    assert (games["rated_spread"] - games["home_spread_right"].cast(float)).abs().mean() < 2.5
    alone = score(plays.filter(gameId=games["game_id"][-1]), table.drop("home_spread"), **options)
    assert alone["rated_spread"][0] == games["rated_spread"][-1]
    assert alone["date"][0] > datetime.date(2025, 12, 5)

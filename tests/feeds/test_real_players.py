"""The formats agree on who took part, in the real games that several of them have."""

from collections import Counter

import polars as pl
import pytest

from tests.needs import real_data
from winprob.feeds.documents import refuse
from winprob.feeds.files.games import read_games

LIVE_DATA = ("0022000001", "0022000180", "0022100748_3ot", "0022100849", "0022400196")
CREDITS = ("assisted_by", "blocked_by", "stolen_by", "fouled")
CHANGES = ("entering", "leaving")


def capture(name):
    return next(read_games([real_data(f"feeds/{name}")], None, refuse)).plays


def archived(game_id, tmp_path, name="playbyplay_v2/{}.parquet"):
    season = pl.scan_parquet(real_data(name.format(f"20{game_id[3:5]}-{int(game_id[3:5]) + 1}")))
    season.filter(pl.nth(0).cast(pl.Int64) == int(game_id)).collect().write_parquet(tmp_path / "game.parquet")
    return next(read_games([tmp_path / "game.parquet"], None, refuse)).plays


def tally(plays, role, part="id"):
    return Counter((play.period, getattr(player, part)) for play in plays if (player := getattr(play, role)))


def timeouts(plays):
    return Counter((play.period, play.team, play.challenge) for play in plays if play.kind == "timeout")


def actors(plays, kind):
    return Counter((play.period, play.player_id) for play in plays if play.kind == kind)


@pytest.mark.parametrize("name", LIVE_DATA)
def test_live_data_agrees_with_v2_by_id_and_with_its_table_by_name(name, tmp_path):
    live, v2 = capture(f"nba_live/playbyplay_{name}.json"), archived(name[:10], tmp_path)
    table = archived(name[:10], tmp_path, "playbyplay_live/{}.parquet")
    for role in CREDITS:
        # V2's own row has no block there.
        not_in_v2 = Counter([(2, "1627832")] if (name, role) == ("0022100748_3ot", "blocked_by") else [])
        assert tally(live, role) == tally(v2, role) + not_in_v2 != Counter()
    for role in CHANGES:  # V2 has none between periods.
        assert Counter() < tally(v2, role) <= tally(live, role)
    assert actors(live, "block") == tally(live, "blocked_by")
    assert actors(live, "free_throw") == actors(v2, "free_throw")
    assert timeouts(live) == timeouts(v2) != Counter()
    for role in ("assisted_by", *CHANGES):
        assert tally(table, role, "name") == tally(live, role, "name")
    assert Counter() < tally(table, "fouled", "name") <= tally(live, "fouled", "name")


def test_sportradar_agrees_with_v2_by_id(tmp_path):
    theirs, v2 = capture("sportradar/pbp_0d996d35.json"), archived("0021801106", tmp_path)
    for role in CREDITS:
        assert tally(theirs, role) == tally(v2, role) != Counter()
    assert actors(theirs, "free_throw") == actors(v2, "free_throw")
    assert timeouts(theirs) == timeouts(v2)
    assert {len(play.lineup) for play in theirs if play.kind == "substitution"} == {5}


def test_espn_agrees_with_v2_by_name(tmp_path):
    theirs, v2 = capture("espn/summary_nba_401585135_final.json"), archived("0022300507", tmp_path)
    names = {play.player_id: play.player.replace("ņģ", "ng") for play in v2 if play.player_id}

    def by_name(role):
        return Counter((period, names[player]) for period, player in tally(v2, role).elements())

    for role in ("assisted_by", "blocked_by", "stolen_by"):
        assert tally(theirs, role, "name") == by_name(role) != Counter()
    for role in CHANGES:
        assert Counter() < by_name(role) <= tally(theirs, role, "name")
    assert timeouts(theirs) == timeouts(v2)
    # Each id goes with one name, whatever part its player had in the play.
    people = {player for play in theirs for role in CREDITS + CHANGES if (player := getattr(play, role))}
    pairs = {(one.id, one.name) for one in people} | {(p.player_id, p.player) for p in theirs if p.player}
    assert len(pairs) == len(dict(pairs))


def test_v3_agrees_with_v2(tmp_path):
    v3 = capture("nba_stats/playbyplayv3_0022400001.json")
    v2 = archived("0022400001", tmp_path, "leagues/nba/plays_{}_v2.parquet")
    assert actors(v3, "block") == tally(v2, "blocked_by") != Counter()
    assert actors(v3, "steal") == tally(v2, "stolen_by") != Counter()
    assert tally(v3, "leaving") == tally(v2, "leaving") != Counter()
    assert timeouts(v3) == timeouts(v2) != Counter()
    names = {play.player_id: play.player for play in v2}
    for role in ("assisted_by", "entering"):
        ours, theirs = ([getattr(p, role) for p in plays if getattr(p, role)] for plays in (v3, v2))
        assert ours
        assert all(names[b.id].endswith(a.name) for a, b in zip(ours, theirs, strict=True))

"""Each command from a cold start, the Python interface, and each feed reader, small and large."""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import polars as pl
from msgspec import json

from benchmarks.timing import measure
from tests.needs import command, real_data
from tests.system.real_games import real_games
from winprob.feeds.files.games import read_games
from winprob.game.leagues import NBA
from winprob.game.machine import states_of
from winprob.models import States, forecast, load_model, p_home


def show(work, cost, peer_name=None, peer=None):
    beside = f"   {cost.cpu_s / peer.cpu_s:5.1f}x {peer_name}" if peer else ""
    print(
        f"  {work:<44} wall {1000 * cost.wall_s:10.2f} ms   CPU {1000 * cost.cpu_s:10.2f} ms{beside}",
        flush=True,
    )


def cold(arguments, repeats):
    return measure(partial(subprocess.run, arguments, check=True, capture_output=True), repeats)


def commands(folder):
    game, games = real_data("feeds/nba_live/playbyplay_0022400196.json"), ("--games", real_data("games.csv"))
    season, table, data = (
        real_data("playbyplay_v2/2018-19.parquet"),
        folder / "season.parquet",
        folder / "data",
    )
    replay = *games, "--speed", "max", "--port", 0, "--exit-when-done", "--data-dir"
    numpy = cold([sys.executable, "-c", "import numpy"], 5)
    print("Commands, from a cold start")
    for work, repeats, arguments in (
        ("--help", 5, ["--help"]),
        ("calc", 5, ["calc", "--period", 4, "--clock", "0:18", "--margin", -6, "--ball", "home"]),
        ("score, a game", 3, ["score", game, "-o", folder / "game.csv"]),
        ("score, a season", 1, ["score", season, *games, "-o", table]),
        ("audit, a game", 3, ["audit", folder / "game.csv"]),
        ("audit --html, a season", 1, ["audit", table, "--html", folder / "audit.html"]),
        ("evaluate, a season", 1, ["evaluate", season, *games, "--model", "possession"]),
        (
            "simulate, 1,000 possession games",
            1,
            ["simulate", "--process", "possession", "--games", 1000, "-o", table],
        ),
        ("run, a game", 1, ["run", game, *replay, folder / "one"]),
        ("run, a season", 1, ["run", season, *replay, data]),
        ("export, a season", 1, ["export", "--data-dir", data, "-o", table]),
    ):
        show(work, cold(command(*arguments), repeats), "importing numpy", numpy if repeats > 1 else None)


def python_interface():
    print("Python")
    model, states = (
        load_model(),
        [state for game in real_games(50) for state in states_of(game.plays, None, NBA)],
    )
    for count, repeats in ((1, 1000), (100_000, 3), (1_000_000, 1)):
        some = list(islice(cycle(states), 200, 200 + count))
        for call in (p_home, forecast):
            cost = measure(lambda call=call, some=some: call(model, States.of(some, -3.5)), repeats)
            show(f"{call.__name__}, {count:,} states", cost)


def readers():
    print("Readers")
    for name in (
        "feeds/nba_live/playbyplay_0022000001.json",
        "feeds/nba_stats/playbyplayv2_0021900001.json",
        "feeds/nba_stats/playbyplayv3_0022400001.json",
        "feeds/espn/summary_nba_401585135_final.json",
        "feeds/sportradar/pbp_0d996d35.json",
        "playbyplay_v2/2018-19.parquet",
        "playbyplay_live/2022-23.parquet",
    ):
        path, is_table = real_data(name), name.endswith("parquet")
        repeats = 1 if is_table else 10
        parse = (
            partial(pl.read_parquet, path) if is_table else lambda path=path: json.decode(path.read_bytes())
        )
        cost = measure(lambda path=path: sum(1 for _ in read_games([path], None, print)), repeats)
        show(name.removeprefix("feeds/"), cost, "parsing the file alone", measure(parse, repeats))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
    python_interface()
    readers()

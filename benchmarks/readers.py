"""Each reader of real files, and `leaders` on one season and on five: CPU time and peak memory."""

import os
import subprocess
from functools import partial

import cyclopts

import winprob
from benchmarks.timing import measure
from tests.needs import command, real_data

FILES = {
    "PlayByPlayV2": "playbyplay_v2/2022-23.parquet",
    "liveData table": "playbyplay_live/2024-25.parquet",
    "PlayByPlayV3": "leagues/nba/plays_2025-26_v3.parquet",
    "wehoop": "leagues/ncaa-women/plays.parquet",
    "EuroLeague": "leagues/fiba/plays.parquet",
    "ncaahoopR": "leagues/ncaa-men/plays.parquet",
    "liveData JSON": "feeds/nba_live",
    "ESPN JSON": "leagues/ncaa-men/feeds",
    "Sportradar JSON": "feeds/sportradar/pbp_0d996d35.json",
    "LiveStats JSON": "leagues/fiba/feeds",
}


def count_plays(path, counts):
    counts += [len(plays) for _, plays in winprob.read_games(path, on_error=lambda error: None)]


def time_readers():
    for name, path in FILES.items():
        cost = measure(partial(count_plays, real_data(path), counts := []))
        print(
            f"{name:<16}{len(counts):>6,} games {sum(counts) / cost.cpu_s:>9,.0f} plays a CPU-second",
            flush=True,
        )


def time_leaders(seasons):
    files = sorted(real_data("playbyplay_v2").glob("*.parquet"))[-1 - seasons : -1]
    for some in (files[-1:], files):
        ranking = command("leaders", *some, "--games", real_data("games.csv"), "-o", os.devnull)
        _, status, usage = os.wait4(subprocess.Popen(ranking).pid, 0)
        assert not status
        print(
            f"leaders, {len(some)} of V2's seasons: CPU {usage.ru_utime + usage.ru_stime:.1f} s, "
            f"largest process {usage.ru_maxrss / 1000:.0f} MB",
            flush=True,
        )


def main(*, seasons: int = 5) -> None:
    time_leaders(seasons)  # First, because a child's peak memory starts at this process's.
    time_readers()


if __name__ == "__main__":
    cyclopts.run(main)

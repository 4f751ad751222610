"""Ten seasons through one running system: each process's memory, Redis's bytes a game, and a restart."""

import subprocess
import tempfile
import time
from collections import Counter

import cyclopts
import psutil
import redis

from tests.needs import command, real_data
from tests.stack import running, until
from winprob_services.bus import keys

MB = 1e6


def bytes_by_kind(client):
    sizes = Counter()
    for key in client.scan_iter(count=1000):
        sizes[key.decode().split(":")[2]] += client.memory_usage(key, samples=0) or 0
    return sizes


def restart(folder, label):
    began = time.perf_counter()
    with running(data_dir=folder) as run, redis.Redis.from_url(run.redis_url) as client:
        now = time.time()
        until(lambda: float(client.get(keys.PULSE)) > now - 0.01)
        print(
            f"A restart with {label} stored has every service working in {time.perf_counter() - began:.1f} s"
        )


def main(*, seasons: int = 10) -> None:
    files = sorted(real_data("playbyplay_v2").glob("*.parquet"))[:seasons]
    with tempfile.TemporaryDirectory() as folder:
        with running(data_dir=folder) as run, redis.Redis.from_url(run.redis_url) as client:
            options = "--games", real_data("games.csv"), "--speed", "max", "--exit-when-done", "--port", 0
            arguments = command("ingest", *files, *options, "--redis-url", run.redis_url)
            with subprocess.Popen(arguments) as ingest:
                watched = {
                    name: psutil.Process(pid)
                    for name, pid in (run.children() | {"ingest": ingest.pid}).items()
                }
                print(f"{'games':>7}{'seconds':>9}", *(f"{name + ' MB':>12}" for name in sorted(watched)))
                began, mark = time.perf_counter(), 1200
                while ingest.poll() is None:
                    if (games := client.hlen(keys.GAMES)) >= mark:
                        mark += 1200
                        sizes = (f"{watched[name].memory_info().rss / MB:12.0f}" for name in sorted(watched))
                        print(f"{games:7,}{time.perf_counter() - began:9.0f}", *sizes, flush=True)
                    time.sleep(0.1)
            games, sizes = client.hlen(keys.GAMES), bytes_by_kind(client)
            passing = sizes.pop("updates")
            print(f"Redis keeps {sizes.total() / games:,.0f} bytes for each of {games:,} games:")
            print("  " + ", ".join(f"{kind} {size / games:,.0f}" for kind, size in sizes.most_common(5)))
            print(f"The updates of the last ten minutes take another {passing / MB:.0f} MB")
        restart(folder, f"{games:,} games")


if __name__ == "__main__":
    cyclopts.run(main)

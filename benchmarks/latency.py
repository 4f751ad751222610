"""From a POST to an SSE client, at 200 plays a second in ten real games.

The contenders take turns, a few seconds each, so that all of them meet the same noise.
"""

import asyncio
import itertools
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import cyclopts
import numpy as np
import uvloop
from msgspec import to_builtins

from benchmarks.round_trip import Client, new_session, posts
from tests.needs import command, real_data
from tests.stack import eventually, free_port, running, started
from tests.system.deployment import deployment
from tests.system.real_games import real_games
from winprob_services.bus.connection import connect
from winprob_services.bus.keys import GAMES
from winprob_services.bus.settings import BusSettings

RATE = 200
AT_ONCE = 10
CORRECTION_S = 0.25


@asynccontextmanager
async def client_of(url, games):
    async with new_session() as session:

        async def subscribe():
            with suppress(aiohttp.ClientError):
                return await session.get(f"{url}/api/v1/stream", raise_for_status=True)

        client = Client(session, url, posts(games, AT_ONCE), RATE)
        listening = asyncio.create_task(client.listen(await eventually(subscribe)))
        await client.timed(1)
        yield client
        listening.cancel()


async def while_correcting(client, game, seconds):
    """A first-quarter basket of a game in overtime goes from two points to three and back."""
    plays = [to_builtins(play) | {"game_id": "overtime"} for play in game.plays[:-10]]
    basket = next(play for play in plays if play.get("points") == 2)
    await client.post(plays)
    timing = asyncio.create_task(client.timed(seconds))
    points = 2
    while not timing.done():
        points = 5 - points
        await client.post(basket | {"points": points, "value": points})
        await asyncio.wait([timing], timeout=CORRECTION_S)
    return timing.result()


async def while_backfilling(client, run, season, seconds):
    arguments = command("ingest", season, "--games", real_data("games.csv"), "--speed", "max", "--port", 0)
    async with connect(BusSettings(redis_url=run.redis_url)) as bus:
        before = await bus.redis.hlen(GAMES)

        async def under_way():
            await client.timed(0.25)
            return await bus.redis.hlen(GAMES) > before + 2 * AT_ONCE

        with started([*arguments, "--redis-url", run.redis_url], stderr=subprocess.DEVNULL):
            await eventually(under_way)
            before, delays = await bus.redis.hlen(GAMES), await client.timed(seconds)
            return delays, (await bus.redis.hlen(GAMES) - before) / seconds


async def measure(folder, rounds, seconds):
    games = real_games(100, "2023-24")
    overtime = next(game for game in games if game.plays[-1].period > 4)
    seasons = itertools.cycle(sorted(real_data("playbyplay_v2").glob("201*.parquet")))
    delays, backfilled = {name: [] for name in ("idle", "quiet", "correcting", "backfilling")}, []
    with deployment(folder) as up, running(data_dir=folder / "data") as run:
        url, port = up.single(unix=True), free_port()
        for role in ("model", "monitor", "gateway"):
            up.start(role, port, [sys.executable, "-m", "benchmarks.peers.idle_hops", role, url, port])
        async with client_of(f"http://127.0.0.1:{port}", games) as idle, client_of(run.url, games) as ours:
            for _ in range(rounds):
                delays["idle"] += await idle.timed(seconds)
                delays["quiet"] += await ours.timed(seconds)
                delays["correcting"] += await while_correcting(ours, overtime, seconds)
                during, rate = await while_backfilling(ours, run, next(seasons), seconds)
                delays["backfilling"] += during
                backfilled.append(rate)
                await asyncio.sleep(2)
    return delays, np.mean(backfilled)


def main(*, rounds: int = 4, seconds: float = 6) -> None:
    with tempfile.TemporaryDirectory() as folder:
        delays, backfilled = uvloop.run(measure(Path(folder), rounds, seconds))
    p50, p99 = ({name: 1000 * np.percentile(own, q) for name, own in delays.items()} for q in (50, 99))
    print(f"POST to SSE at {RATE} plays a second")
    for name, label, beside, target in (
        ("idle", "the same hops, doing no work", None, ""),
        ("quiet", "winprob", "idle", "1.5x"),
        ("correcting", "with 4 first-quarter corrections a second", "quiet", "3x"),
        ("backfilling", f"backfilling {backfilled:.0f} games a second", "quiet", "3x"),
    ):
        ratio = (
            f"   p99 is {p99[name] / p99[beside]:.2f}x {beside} (target: within {target})" if beside else ""
        )
        print(f"  {label:<44} median {p50[name]:6.2f} ms   p99 {p99[name]:6.2f} ms{ratio}")


if __name__ == "__main__":
    cyclopts.run(main)

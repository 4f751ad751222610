"""Plays a second from ingest to monitor, with 1,000 real games interleaved.

Each contender is a sender, a model process and a monitor process on a new Valkey that syncs every
commit. CPU time is that of all four.
"""

import asyncio
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import chain, zip_longest
from pathlib import Path

import cyclopts
import psutil
import uvloop
from msgspec import json

from benchmarks.peers import faststream_app
from benchmarks.peers.logic import DONE, FORECASTS, PLAYS, Played
from benchmarks.timing import Cost, compare
from tests.stack import Stack, eventually
from tests.system.deployment import deployment
from tests.system.real_games import real_games
from winprob_services.bus.connection import connect
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.bus.settings import BusSettings

SENT_AT_ONCE = 5000  # The most that one POST may hold.


@asynccontextmanager
async def on_valkey():
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as up:
        url = up.single()
        async with connect(BusSettings(redis_url=url)) as bus:
            yield up, url, bus


async def per_million(up, played, send, finished):
    """The cost of a million plays at the rate measured."""
    processes = [psutil.Process(), *(psutil.Process(one.process.pid) for one in up.processes)]

    def now():
        return time.perf_counter(), sum(sum(process.cpu_times()[:2]) for process in processes)

    before = now()
    for start in range(0, len(played), SENT_AT_ONCE):
        await send(played[start : start + SENT_AT_ONCE])
    await finished()
    return Cost(*((end - start) * 1e6 / len(played) for start, end in zip(before, now(), strict=True)))


async def ours(games, played):
    async with on_valkey() as (up, url, bus):
        up.services(url, names=("model", "monitor"))
        stack = Stack(bus)
        await stack.send(
            *(Describe(g.details.game_id, "bench", time.time(), 0, False, g.details) for g in games)
        )

        async def send(some):
            now, by_game = time.time(), defaultdict(list)
            for one in some:  # Ingest makes one message of each game's plays in a POST.
                by_game[one.game_id].append(one.play)
            await stack.publisher.publish(
                [Put(game_id, "bench", now, 0, False, plays) for game_id, plays in by_game.items()]
            )

        cost = await per_million(up, played, send, stack.settle)
        assert sum(ticker.rows for ticker in await stack.tickers()) == len(played)
        return cost


async def peer(played, module, *options):
    async with on_valkey() as (up, url, bus):
        for role in ("model", "monitor"):
            up.start(role, 0, [sys.executable, "-m", f"benchmarks.peers.{module}", role, url, *options])

        async def ready():
            return await bus.redis.exists(PLAYS, FORECASTS) == 2

        async def finished():
            while int(await bus.redis.get(DONE) or 0) < len(played):
                await asyncio.sleep(0.01)

        async def one_by_one(some):
            for one in some:
                await bus.redis.xadd(PLAYS, {"body": json.encode(one)})

        async def pipelined(some):
            await faststream_app.publish(broker, bus.redis, PLAYS, some, bool(options))

        await eventually(ready)
        async with faststream_app.new_broker(url) as broker:
            return await per_million(
                up, played, one_by_one if module == "plain_redis" else pipelined, finished
            )


def main(*, plays: int = 200_000, season: str = "2023-24") -> None:
    games = real_games(1000, season)
    each = (
        [Played(game.details.game_id, game.details.home_spread, play) for play in game.plays]
        for game in games
    )
    played = list(filter(None, chain.from_iterable(zip_longest(*each))))[:plays]
    cost = uvloop.run(ours(games, played))
    print(f"winprob: {1e6 / cost.wall_s:,.0f} plays a second. Costs are for a million plays.")
    for name, target, arguments in (
        ("FastStream, one play a message", "3x", (played, "faststream_app")),
        ("FastStream, 250 plays a message", "2x", (played, "faststream_app", "packed")),
        ("redis-py, a play at a time", "20x", (played[: plays // 20], "plain_redis")),
    ):
        compare("Ingest to monitor", cost, name, uvloop.run(peer(*arguments)), target)


if __name__ == "__main__":
    cyclopts.run(main)

"""Real games are posted, with corrections, while processes are killed and frozen. Nothing may differ."""

import asyncio
import itertools
import random
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import aiohttp
import msgspec
from msgspec.structs import replace

from tests.stack import eventually, stack_on, valkey
from tests.system.deployment import SERVICES, TOKEN, deployment
from winprob.alerts.alert import Alert
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import BUS_ERRORS, connect
from winprob_services.bus.messages.updates import decode_ticker
from winprob_services.bus.publish import pulse
from winprob_services.bus.replicas import LEASE_S
from winprob_services.bus.settings import BusSettings

_MAXIMA = ("status", "max_p_home", "max_p_home_at", "max_p_away", "max_p_away_at", "loser_peak")
_AT_ONCE = 10


class Results(NamedTuple):
    timelines: dict
    maxima: dict
    totals: dict
    alerted: dict
    alert_ids: set


async def results(bus):
    tickers = list(map(decode_ticker, await bus.redis.hvals(keys.GAMES)))
    alerts = [msgspec.json.decode(data, type=Alert) for data in await bus.redis.hvals(keys.ALERTS)]
    return Results(
        {ticker.game_id: dict((await timelines.read(bus, ticker.game_id)).rows) for ticker in tickers},
        {ticker.game_id: [getattr(ticker, name) for name in _MAXIMA] for ticker in tickers},
        await bus.redis.hgetall(keys.TOTALS),
        {name: count for name, count in (await bus.redis.hgetall(keys.ALERTED)).items() if int(count)},
        {alert.id for alert in alerts if alert.status == "raised" and alert.kind not in ("stall", "drift")},
    )


async def clean_results(games):
    with valkey() as url:
        async with connect(BusSettings(redis_url=url)) as bus, stack_on(bus) as stack:
            for game in games:
                await stack.replay(game)
            return await results(bus)


def messages(game, draw):
    """Now and then a play is wrong, or never happened, and is put right later, even after the final."""
    name, later = {"game_id": game.details.game_id}, {}
    yield msgspec.to_builtins(game.details)
    for number, play in enumerate(game.plays):
        sent = name | msgspec.to_builtins(play)
        due = min(number + draw.randint(1, 150), len(game.plays) - 1)
        if play.points == 2 and draw.random() < 0.05:
            later.setdefault(due, []).append(sent)
            sent = sent | {"points": 3, "value": 3}
        elif play.points and draw.random() < 0.03:
            extra = replace(play, play_id=f"x{number}", sequence=play.sequence + 0.5)
            yield name | msgspec.to_builtins(extra)
            later.setdefault(due, []).append(name | {"play_id": extra.play_id, "deleted": True})
        yield sent
        yield from later.pop(number, ())


def interleaved(games, draw):
    for start in range(0, len(games), _AT_ONCE):
        together = itertools.zip_longest(*(messages(game, draw) for game in games[start : start + _AT_ONCE]))
        yield from filter(None, itertools.chain.from_iterable(together))


async def post(session, ports, batch):
    """Until it is acknowledged, and never again after that."""
    for port in itertools.cycle(ports):
        with suppress(aiohttp.ClientError, TimeoutError):
            async with session.post(f"http://127.0.0.1:{port}/api/v1/plays", json=batch) as reply:
                if reply.status == 200:
                    return
                assert reply.status == 503, await reply.text()
        await asyncio.sleep(0.05)


async def answers(session, process):
    assert process.process.poll() is None, f"{process.name} has died"
    if process.name == "valkey":
        return True
    with suppress(aiohttp.ClientError, TimeoutError):
        async with session.get(f"http://127.0.0.1:{process.port}/readyz") as reply:
            return reply.ok
    return False


async def all_through(bus):
    since = time.time()

    async def through():
        with suppress(*BUS_ERRORS):
            return await pulse(bus) > since

    await eventually(through)


async def run_with_faults(folder, games, faults, seed, *, cluster=False, on_fault=lambda: None):
    """The results, and a count of the faults. Each strikes while its share of the plays is posted."""
    draw = random.Random(seed)
    waiting = list(interleaved(games, draw))
    kinds = [(name, how) for how in ("crash", "freeze") for name in draw.sample([*SERVICES, "valkey"], 5)]
    plan, share = list(itertools.islice(itertools.cycle(kinds), faults)), -(-len(waiting) // faults)
    headers, timeout = {"Authorization": f"Bearer {TOKEN}"}, aiohttp.ClientTimeout(total=2)
    with deployment(folder) as up:
        url = up.cluster() if cluster else up.single()
        up.services(url, replicas=2 if cluster else 1)
        ports = [process.port for process in up.named("ingest")]
        async with (
            aiohttp.ClientSession(headers=headers, timeout=timeout) as session,
            connect(BusSettings(redis_url=url)) as bus,
        ):

            async def send(some):
                for start in range(0, len(some), 10):
                    await post(session, ports, some[start : start + 10])

            await all_through(bus)
            for number, (name, how) in enumerate(plan):
                sending = asyncio.create_task(send(waiting[number * share : (number + 1) * share]))
                await asyncio.sleep(draw.uniform(0, share / 5000))
                assert up.all_are_running()
                victim = draw.choice(up.named(name))
                await getattr(victim, how)(LEASE_S + 0.6 if how == "freeze" else draw.uniform(0, 0.3))
                await sending
                await eventually(lambda victim=victim: answers(session, victim))
                # Some faults strike a system that has recovered, and some one that is still catching up.
                if draw.random() < 0.5:
                    await all_through(bus)
                on_fault()
            await all_through(bus)
            numbers = [int(entry_id.split(b"-")[0]) for entry_id, _ in await bus.redis.xrange(keys.UPDATES)]
            assert numbers == list(range(numbers[0], numbers[-1] + 1))
            assert not await bus.redis.xrange(keys.REJECTED)
            assert up.all_are_running()
            async with session.get(f"http://127.0.0.1:{up.named('gateway')[0].port}/api/v1/games") as reply:
                assert [game["status"] for game in await reply.json()] == ["final"] * len(games)
            return await results(bus), Counter(plan)

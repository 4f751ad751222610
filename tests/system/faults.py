"""Nights of real games are posted while processes are killed and frozen. Nothing may differ."""

import asyncio
import itertools
import random
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import aiohttp
import msgspec

from tests.gateway.serving import OPERATOR, gateway_on
from tests.stack import eventually, stack_on, valkey
from tests.system.deployment import SERVICES, TOKEN, deployment
from tests.system.nights import interleaved
from winprob.alerts.alert import Alert
from winprob.batching import batched
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import BUS_ERRORS, connect
from winprob_services.bus.messages.updates import decode_ticker
from winprob_services.bus.publish import pulse
from winprob_services.bus.replicas import LEASE_S
from winprob_services.bus.settings import BusSettings

_MAXIMA = ("status", "max_p_home", "max_p_home_at", "max_p_away", "max_p_away_at", "loser_peak")
_AT_ONCE = 10  # Messages in a POST.
_MORNING = None  # Among the batches: the night's results must be in before the next games are rated.


class Results(NamedTuple):
    timelines: dict
    maxima: dict
    priors: dict
    totals: dict
    alerted: dict
    alert_ids: set


async def results(bus):
    tickers = list(map(decode_ticker, await bus.redis.hvals(keys.GAMES)))
    alerts = [msgspec.json.decode(data, type=Alert) for data in await bus.redis.hvals(keys.ALERTS)]
    return Results(
        {ticker.game_id: dict((await timelines.read(bus, ticker.game_id)).rows) for ticker in tickers},
        {ticker.game_id: [getattr(ticker, name) for name in _MAXIMA] for ticker in tickers},
        {ticker.game_id: (ticker.prior, ticker.rated_spread) for ticker in tickers},
        await bus.redis.hgetall(keys.TOTALS),
        {name: count for name, count in (await bus.redis.hgetall(keys.ALERTED)).items() if int(count)},
        {alert.id for alert in alerts if alert.status == "raised" and alert.kind not in ("stall", "drift")},
    )


async def clean_results(nights):
    with valkey() as url:
        async with (
            connect(BusSettings(redis_url=url)) as bus,
            stack_on(bus) as stack,
            gateway_on(bus) as gateway,
        ):
            for night in nights:
                for batch in batched(interleaved(game.clean for game in night), 20 * _AT_ONCE):
                    reply = await gateway.reply("plays", OPERATOR, "POST", json=batch)
                    assert reply.status == 200, reply.body
                await stack.settle()
            return await results(bus)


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


async def run_with_faults(folder, nights, faults, seed, *, cluster=False, on_fault=lambda: None):
    """The results, and a count of the faults. Each strikes while its share of the plays is posted."""
    draw = random.Random(seed)
    waiting = [
        batch
        for night in nights
        for batch in (*batched(interleaved(game.sent for game in night), _AT_ONCE), _MORNING)
    ]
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
                for batch in some:
                    await (all_through(bus) if batch is _MORNING else post(session, ports, batch))

            await all_through(bus)
            for number, (name, how) in enumerate(plan):
                sending = asyncio.create_task(send(waiting[number * share : (number + 1) * share]))
                await asyncio.sleep(draw.uniform(0, share / 500))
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
                assert [game["status"] for game in await reply.json()] == ["final"] * sum(map(len, nights))
            return await results(bus), Counter(plan)

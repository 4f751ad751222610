"""/readyz answers while Redis or one primary is away, without waiting for a server that is frozen."""

import asyncio
import signal
import socket

import aiohttp
import pytest

from tests.gateway.serving import gateway_on
from tests.stack import PATIENCE_S, eventually
from tests.system.deployment import SERVICES, TOKEN, deployment
from winprob_services.bus import connection
from winprob_services.bus.connection import connect
from winprob_services.bus.settings import BusSettings
from winprob_services.web.settings import WebSettings
from winprob_services.web.waiting import answering_until


@pytest.mark.parametrize("is_cluster", [False, True], ids=["single", "cluster"])
async def test_any_primary_that_is_frozen_or_dead_makes_a_service_unready(tmp_path, monkeypatch, is_cluster):
    monkeypatch.setitem(connection._OPTIONS, "socket_timeout", 10 * PATIENCE_S)

    async def is_ready():
        return (await gateway.reply("/readyz")).ok

    with deployment(tmp_path) as up:
        settings = BusSettings(redis_url=up.cluster() if is_cluster else up.single())
        async with connect(settings) as bus, gateway_on(bus) as gateway, asyncio.timeout(PATIENCE_S):
            for primary in up.named("valkey")[-2:]:
                await eventually(is_ready)
                primary.process.send_signal(signal.SIGSTOP)
                await gateway.get("/readyz", 503)
                await gateway.get("/healthz")
                primary.process.send_signal(signal.SIGCONT)
            await eventually(is_ready)
            primary.stop()
            await gateway.get("/readyz", 503)
            primary.start()
            await eventually(is_ready)


async def test_a_service_that_starts_while_a_primary_is_away_answers_and_then_joins(tmp_path):
    async def status(process, path, method="GET"):
        try:
            async with session.request(method, f"http://127.0.0.1:{process.port}{path}") as reply:
                return reply.status
        except aiohttp.ClientConnectionError:
            return None

    async def all_answer(expected):
        return [await status(one, "/readyz") for one in services] == [expected] * len(services)

    with deployment(tmp_path) as up:
        url = up.cluster()
        (primary := up.named("valkey")[1]).stop()
        up.services(url)
        services = ingest, *_, gateway = [up.named(name)[0] for name in SERVICES]
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {TOKEN}"}) as session:
            await eventually(lambda: all_answer(503))
            overlay = asyncio.create_task(status(gateway, "/overlay?delay=30"))
            assert await status(gateway, "/healthz") == 200
            assert await status(gateway, "/api/v1/games?delay=30") == 503
            assert await status(ingest, "/api/v1/plays", "POST") == 503
            assert not overlay.done()
            primary.start()
            await eventually(lambda: all_answer(200))
            assert await overlay == 200


async def test_a_page_that_waited_is_asked_for_again_with_its_options():
    released = asyncio.Semaphore(0)

    async def start():
        async with answering_until(released, WebSettings(), listener):
            pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        starting = asyncio.create_task(start())
        async with aiohttp.ClientSession(f"http://127.0.0.1:{listener.getsockname()[1]}") as session:
            page = asyncio.ensure_future(session.get("/overlay?delay=30&token=a%26b", allow_redirects=False))
            for _ in range(2):
                assert (await session.get("/readyz")).status == 503
            released.release()
            assert (await page).headers["Location"] == "?delay=30&token=a%26b"
        await starting

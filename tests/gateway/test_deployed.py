"""`winprob gateway` as a process of its own, on a Cluster, with real games."""

import asyncio
import signal
import socket

import aiohttp
import pytest

from tests.gateway.serving import Gateway
from tests.services.games import scored
from tests.stack import stack_on, until
from tests.system.deployment import deployment
from tests.system.real_games import real_games
from winprob_services.bus.connection import connect
from winprob_services.bus.settings import BusSettings


async def test_real_games_through_every_route_and_a_clean_stop(tmp_path):
    games = real_games(3)
    game_id = games[0].details.game_id
    with deployment(tmp_path) as up:
        url = up.cluster()
        up.services(url, names=("gateway",))
        [process] = up.named("gateway")
        until(lambda: socket.create_connection(("127.0.0.1", process.port))).close()
        async with (
            connect(BusSettings(redis_url=url)) as bus,
            stack_on(bus) as stack,
            aiohttp.ClientSession(f"http://127.0.0.1:{process.port}") as session,
        ):
            gateway = Gateway(session, process.port, None)
            async with gateway.sse() as live, gateway.ws("delay=0.2") as delayed:
                for stream in (live, delayed):
                    await stream.next()
                for game in games:
                    await stack.replay(game)
                heard = [await stream.until_final(game_id) for stream in (live, delayed)]
                assert heard[0][-1] == heard[1][-1]
                rows = await gateway.get(f"games/{game_id}/timeline")
                assert [row["p_home"] for row in rows] == pytest.approx(
                    [row.p_home for row in scored(games[0])]
                )
                for path, methods in (await gateway.get("/openapi.json"))["paths"].items():
                    takes = [parameter["name"] for parameter in methods.get("get", {}).get("parameters", ())]
                    if "delay" in takes and "last_id" not in takes:
                        assert (await gateway.reply(f"{path.format(id=game_id)}?delay=0.001")).status == 200
                assert await asyncio.to_thread(process.stop, signal.SIGTERM) == 0
        assert process.log.read_text() == ""

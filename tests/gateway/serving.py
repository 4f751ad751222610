"""A gateway in the test's own event loop, and clients for it."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import aiohttp
from prometheus_client import CollectorRegistry

from tests.services.games import GAME, message
from tests.stack import PATIENCE_S
from winprob.models import DEFAULT_MODEL
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.gateway.service import serve
from winprob_services.gateway.settings import GatewaySettings
from winprob_services.ingest.pushed import routes as ingest
from winprob_services.web.settings import WebSettings

TOKEN = "the-write-token"
OPERATOR = {"Authorization": f"Bearer {TOKEN}"}


class Heard(NamedTuple):
    event: str
    id: int
    data: dict


class Listener:
    def __init__(self, events):
        self._events = events

    async def next(self, *names):
        """The next event with one of these names; by default, anything but a heartbeat."""
        async with asyncio.timeout(PATIENCE_S):
            while True:
                heard = await anext(self._events)
                if heard.event in names or (not names and heard.event != "heartbeat"):
                    return heard

    async def until(self, condition):
        heard = [await self.next()]
        while not condition(heard[-1]):
            heard.append(await self.next())
        return heard

    async def until_final(self, game_id=GAME):
        def is_final(heard):
            game = heard.data.get("game", {})
            return (game.get("game_id"), game.get("status")) == (game_id, "final")

        return await self.until(is_final)


class Gateway:
    def __init__(self, session, port, registry):
        self.session, self.port, self.registry = session, port, registry

    async def reply(self, path, headers=None, method="GET", **options):
        path = path if path.startswith("/") else f"/api/v1/{path}"
        async with self.session.request(method, path, headers=headers, **options) as response:
            response.body = await response.read()
            return response

    async def get(self, path, status=200, headers=None):
        response = await self.reply(path, headers)
        assert response.status == status, response.body
        return json.loads(response.body)

    async def ids(self, path):
        return [game["game_id"] for game in await self.get(path)]

    async def control(self, game_id=GAME, status=202, **decision):
        response = await self.reply(f"games/{game_id}/control", OPERATOR, "POST", json=decision)
        assert response.status == status, response.body
        return json.loads(response.body)

    def metric(self, name, **labels):
        return self.registry.get_sample_value(f"winprob_gateway_{name}", labels) or 0

    @asynccontextmanager
    async def sse(self, query="", headers=None):
        async def events(response):
            fields = {}
            while line := await response.content.readline(max_line_length=2**24):
                name, _, value = line.decode().rstrip("\n").partition(": ")
                fields[name] = value
                if not name:
                    if "data" in fields:
                        yield Heard(fields["event"], int(fields["id"]), json.loads(fields["data"]))
                    fields = {}

        async with self.session.get(f"/api/v1/stream?{query}", headers=headers) as response:
            assert (response.status, response.content_type) == (200, "text/event-stream")
            yield Listener(events(response))

    @asynccontextmanager
    async def ws(self, query="", headers=None):
        async with self.session.ws_connect(f"/api/v1/ws?{query}", headers=headers) as connection:
            yield Listener(Heard(**message.json()) async for message in connection)


@asynccontextmanager
async def gateway_on(bus, settings=None, model=DEFAULT_MODEL, **web):
    registry = CollectorRegistry()
    web_settings = WebSettings(**{"write_token": TOKEN} | web)
    mounted = {"routes": ingest.routes(bus, registry), "openapi": ingest.openapi()}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        serving = serve(
            bus, settings or GatewaySettings(), web_settings, listener, registry, model=model, **mounted
        )
        task = asyncio.create_task(serving)
        try:
            async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
                gateway = Gateway(session, port, registry)
                await gateway.get("/healthz")
                yield gateway
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def begin(stack, game, plays):
    """Send a game's details and its first few plays."""
    await stack.send(message(Describe, game.details, game_id=game.details.game_id))
    await play(stack, game, 0, plays)


async def play(stack, game, start, stop=None):
    await stack.send(message(Put, game.plays[start:stop], game_id=game.details.game_id))

"""A webhook's receiver on loopback."""

import asyncio
import json
import socket
import time

import pytest
from aiohttp import web

from tests.proxy import proxy  # noqa: F401
from tests.stack import eventually
from winprob_services.gateway.outputs import announcements
from winprob_services.gateway.settings import GatewaySettings
from winprob_services.web.listen import listening

SECRET = "signing-secret"


class Receiver:
    """It answers each path with the statuses in `answers`, then with 200. /hang never answers."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.answers = {}
        self.headers = {"Location": "/moved"}
        self.posts = []
        self.times = []

    async def handle(self, request):
        self.posts.append((request.path, request.headers, await request.read()))
        self.times.append(time.monotonic())
        if request.path == "/hang":
            await asyncio.Future()
        statuses = self.answers.get(request.path)
        return web.Response(status=statuses.pop(0) if statuses else 200, headers=self.headers)

    def got(self, path):
        return [json.loads(body) for to, _, body in self.posts if to == path]

    async def wait(self, path, count):
        await eventually(lambda: len(self.got(path)) >= count)
        return self.got(path)

    def settings(self, *paths, secret=SECRET):
        return GatewaySettings(webhooks=tuple(self.url + path for path in paths), webhook_secret=secret)


@pytest.fixture
async def receiver(monkeypatch):
    monkeypatch.setattr(announcements, "FIRST_RETRY_S", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        receiver, app = Receiver(listener.getsockname()[1]), web.Application()
        app.router.add_post("/{path:.*}", receiver.handle)
        async with listening(app, listener):
            yield receiver

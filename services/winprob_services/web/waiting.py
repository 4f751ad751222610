"""What a service answers on its port until it has first reached Redis."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import TypeVar

from aiohttp import web

from winprob_services.web.guard import guarded_app
from winprob_services.web.listen import listening
from winprob_services.web.parameters import reads_its_query
from winprob_services.web.probes import READY_S, unavailable
from winprob_services.web.settings import WebSettings

T = TypeVar("T")


@asynccontextmanager
async def answering_until(
    opening: AbstractAsyncContextManager[T], settings: WebSettings, listener: socket.socket
) -> AsyncIterator[T]:
    """Enter `opening`. While that takes longer than a usual start, tell whoever asks that Redis is away."""
    opened = asyncio.Event()
    async with AsyncExitStack() as stack:
        answering = asyncio.create_task(_answer(opened, settings, listener))
        try:
            value = await stack.enter_async_context(opening)
        finally:
            opened.set()
            await answering
        yield value


async def _answer(opened: asyncio.Event, settings: WebSettings, listener: socket.socket) -> None:
    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"status": "waiting for Redis"})

    # The parameters are for the real routes to judge, when the client asks again.
    @reads_its_query
    async def refuse(_: web.Request) -> web.Response:
        raise unavailable()

    @reads_its_query
    async def hold(request: web.Request) -> web.Response:
        """An overlay would leave an error on air, so a page waits, and then asks again."""
        await opened.wait()
        again = web.Response(status=307, headers={"Location": f"?{request.rel_url.raw_query_string}"})
        again.force_close()
        return again

    try:
        await asyncio.wait_for(opened.wait(), READY_S)
    except TimeoutError:
        app = guarded_app(settings)
        app.add_routes([web.get("/healthz", alive), web.get("/readyz", refuse), web.get("/metrics", refuse)])
        app.add_routes([web.route("*", "/api/{rest:.*}", refuse), web.get("/{page:.*}", hold)])
        async with listening(app, listener.dup()):
            await opened.wait()

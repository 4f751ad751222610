"""/metrics, /healthz and /readyz."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics, generate_latest

from winprob_services.bus.connection import BUS_ERRORS, Bus
from winprob_services.web.guard import guarded_app
from winprob_services.web.listen import listening
from winprob_services.web.refusals import RETRY_SOON, Refusal
from winprob_services.web.settings import WebSettings

READY_S = 0.5  # A Redis that takes longer to answer counts as away.

Scrape = Callable[[], Awaitable[bytes]]


def new_registry() -> CollectorRegistry:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry


def scrape_of(registry: CollectorRegistry) -> Scrape:
    async def scrape() -> bytes:
        return generate_latest(registry)

    return scrape


def unavailable() -> Refusal:
    return Refusal(503, "Redis is unavailable", RETRY_SOON)


class _Readiness:
    """One check at a time. It is never cancelled: only its failure makes the client seek a new primary."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._check: asyncio.Task[bool] | None = None
        self._due = 0.0

    async def is_ready(self) -> bool:
        now = asyncio.get_running_loop().time()
        if self._check is None or self._check.done():
            self._check, self._due = asyncio.create_task(self._answers()), now + READY_S
        done, _ = await asyncio.wait([self._check], timeout=max(self._due - now, 0))
        return any(check.result() for check in done)

    async def _answers(self) -> bool:
        try:
            await self._bus.ping()
        except BUS_ERRORS:
            return False
        return True


def probes(bus: Bus, scrape: Scrape) -> list[web.RouteDef]:
    readiness = _Readiness(bus)

    async def metrics(_: web.Request) -> web.Response:
        content_type = "text/plain; version=0.0.4; charset=utf-8"
        return web.Response(body=await scrape(), headers={"Content-Type": content_type})

    async def healthy(_: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(_: web.Request) -> web.Response:
        if not await readiness.is_ready():
            raise unavailable()
        return web.json_response({"status": "ok"})

    return [web.get("/metrics", metrics), web.get("/healthz", healthy), web.get("/readyz", ready)]


def probing(
    bus: Bus, settings: WebSettings, listener: socket.socket, scrape: Scrape
) -> AbstractAsyncContextManager[None]:
    """Serve the probes and nothing else."""
    app = guarded_app(settings)
    app.add_routes(probes(bus, scrape))
    return listening(app, listener)

"""/metrics, /healthz and /readyz."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics, generate_latest

from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, Bus
from winprob_services.web.guard import guarded_app
from winprob_services.web.listen import listening
from winprob_services.web.settings import WebSettings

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


def probes(bus: Bus, scrape: Scrape) -> list[web.RouteDef]:
    async def metrics(_: web.Request) -> web.Response:
        content_type = "text/plain; version=0.0.4; charset=utf-8"
        return web.Response(body=await scrape(), headers={"Content-Type": content_type})

    async def healthy(_: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(_: web.Request) -> web.Response:
        try:
            await bus.redis.exists(keys.FORMAT)
        except BUS_ERRORS:
            return web.json_response({"error": "Redis is unavailable"}, status=503)
        return web.json_response({"status": "ok"})

    return [web.get("/metrics", metrics), web.get("/healthz", healthy), web.get("/readyz", ready)]


def probing(
    bus: Bus, settings: WebSettings, listener: socket.socket, scrape: Scrape
) -> AbstractAsyncContextManager[None]:
    """Serve the probes and nothing else."""
    app = guarded_app(settings)
    app.add_routes(probes(bus, scrape))
    return listening(app, listener)

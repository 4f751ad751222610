"""Binding a port and serving an application on it."""

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from winprob.errors import InputError
from winprob_services.web.settings import DEFAULT_PORTS, WebSettings

_BACKLOG = 4096  # Every client of a gateway that restarts comes back at once.


def bind(settings: WebSettings, service: str) -> socket.socket:
    port = DEFAULT_PORTS[service] if settings.port is None else settings.port
    try:
        family, *_, address = socket.getaddrinfo(settings.host, port, type=socket.SOCK_STREAM)[0]
        if not (settings.write_token or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(f"--host {settings.host} is not loopback, so it needs --write-token")
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0].lower()
        raise InputError(f"cannot listen on {settings.host} port {port}: {cause}") from None


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


@asynccontextmanager
async def listening(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    # There is no access log, because a URL can carry the read token.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1, handler_cancellation=True)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=_BACKLOG).start()
        yield
    finally:
        await asyncio.shield(runner.cleanup())

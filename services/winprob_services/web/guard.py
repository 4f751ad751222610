"""The application that every service starts from: who may ask, how much, and how errors are told."""

import asyncio
import ipaddress
import logging
import resource
import time
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from hmac import compare_digest
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from winprob.errors import InputError
from winprob_services.bus.connection import BUS_ERRORS
from winprob_services.bus.publish import Busy
from winprob_services.web.settings import WebSettings

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 8 * 2**20
BODY_S = 30.0
REPLY_S = 60.0
IDLE_S = 120.0
MAX_OPEN_REQUESTS = 50_000  # Streams included. Fewer if the process may not open that many files.
MAX_REQUESTS_PER_WINDOW = 50_000  # From one address, which may be a proxy whose clients all reconnect.
WINDOW_S = 10.0

_SPARE_FILES = 512  # For Redis, and for the connections that are being refused.
_LARGE_REPLY_BYTES = 2**16
_PROBES = ("/healthz", "/readyz")
_READS = ("GET", "HEAD")
_RETRY = {"Retry-After": "1"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # A page's URL can carry the read token.
    "Cache-Control": "no-cache",
}


class Refusal(Exception):
    """Raise it in a handler to answer with this status and `{"error": message}`."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers


class Guard:
    def __init__(self, settings: WebSettings) -> None:
        self.public_paths: set[str] = set()  # They hold no data, so they need no read token.
        self._settings = settings
        self._names = {_hostname(host) for host in settings.allowed_hosts} - {""}
        self._max_open = min(MAX_OPEN_REQUESTS, _raise_open_files() - _SPARE_FILES)
        self._open = 0
        self._requests: Counter[str | None] = Counter()
        self._window_ends = 0.0

    async def handle(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in _PROBES and request.method in _READS:
            return await handler(request)
        self._check_load(request)
        self._check_browser(request)
        if request.match_info.http_exception:
            raise request.match_info.http_exception
        self._open += 1
        try:
            if request.method not in _READS:
                self.require_write_token(request)
                await _read_body(request)
            elif self._settings.read_token and request.path not in self.public_paths:
                self._require_read_token(request)
            response = await handler(request)
            if (response.content_length or 0) > _LARGE_REPLY_BYTES:
                await _send(request, response)
            return response
        finally:
            self._open -= 1

    def require_write_token(self, request: web.Request) -> None:
        if not self._settings.write_token:
            raise Refusal(403, "writes are off: start the service with --write-token")
        if not _is_token(_bearer(request), self._settings.write_token):
            raise _unauthorized("this needs the write token, as 'Authorization: Bearer TOKEN'")

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if self._shows_read_token(request):
            response.headers["Access-Control-Allow-Origin"] = "*"

    def _require_read_token(self, request: web.Request) -> None:
        tokens = (self._settings.read_token, self._settings.write_token)
        bearer = _bearer(request)
        if not (self._shows_read_token(request) or any(_is_token(bearer, token) for token in tokens)):
            raise _unauthorized("this needs the read token, as 'Authorization: Bearer TOKEN' or ?token=")

    def _shows_read_token(self, request: web.Request) -> bool:
        """A page on another site that has been given the token may read, and no other."""
        token = self._settings.read_token
        return bool(token) and request.method in _READS and _is_token(request.query.get("token", ""), token)

    def _check_load(self, request: web.Request) -> None:
        if (now := time.monotonic()) >= self._window_ends:
            self._window_ends = now + WINDOW_S
            self._requests.clear()
        self._requests[request.remote] += 1
        if self._requests[request.remote] > MAX_REQUESTS_PER_WINDOW:
            limit = f"{MAX_REQUESTS_PER_WINDOW} in {WINDOW_S:g} seconds from one address"
            wait = {"Retry-After": str(int(self._window_ends - now) + 1)}
            raise Refusal(429, f"too many requests: the limit is {limit}", wait)
        if self._open >= self._max_open:
            raise Refusal(503, f"too many open requests and streams: the limit is {self._max_open}", _RETRY)

    def _check_browser(self, request: web.Request) -> None:
        # DNS rebinding needs a name, so an address is always safe.
        host = request.headers.get("Host", "localhost")
        name = _hostname(host)
        if not (_is_local_or_address(name) or name in self._names or name == self._settings.host.lower()):
            raise Refusal(403, f"the host name {name[:100]!r} is not among --allowed-hosts")
        # A browser keeps another site from reading a reply, but not from posting or opening a WebSocket.
        origin = request.headers.get("Origin")
        if origin is None or (request.method in _READS and "Upgrade" not in request.headers):
            return
        site = origin.partition("://")[2]
        if not (
            site.lower() == host.lower() or _hostname(site) in self._names or self._shows_read_token(request)
        ):
            raise Refusal(403, "a page on another site may not write or open a WebSocket")


GUARD = web.AppKey("guard", Guard)


def guarded_app(settings: WebSettings) -> web.Application:
    guard = Guard(settings)

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await guard.handle(request, handler)
        except (web.HTTPSuccessful, web.HTTPRedirection):
            raise
        except Exception as error:
            refusal = _refusal_for(error, request)
            if request.writer.output_size:  # The reply has begun, so all that can be said is goodbye.
                if request.transport:
                    request.transport.abort()
                raise asyncio.CancelledError from None  # As aiohttp does when a connection is lost.
        response = web.json_response({"error": str(refusal)}, status=refusal.status, headers=refusal.headers)
        if refusal.status in (408, 429, 503):
            response.force_close()
        return response

    server = {"auto_decompress": False, "keepalive_timeout": IDLE_S, "logger": log}
    app = web.Application(middlewares=[guarded], client_max_size=MAX_BODY_BYTES, handler_args=server)
    app[GUARD] = guard
    app.on_response_prepare.append(guard.add_headers)
    return app


def _refusal_for(error: Exception, request: web.Request) -> Refusal:
    match error:
        case Refusal():
            return error
        case InputError() | msgspec.DecodeError():
            return Refusal(400, str(error))
        case web.HTTPRequestEntityTooLarge():
            return Refusal(413, f"the body is too large: the limit is {MAX_BODY_BYTES // 2**20} MiB")
        case web.HTTPMethodNotAllowed():
            allowed = error.headers["Allow"]
            return Refusal(405, f"this address takes only {allowed}", {"Allow": allowed})
        case web.HTTPException():
            return Refusal(error.status, (error.text or "").removeprefix(f"{error.status}: "))
        case Busy():
            return Refusal(503, str(error), _RETRY)
    if isinstance(error, BUS_ERRORS):
        return Refusal(503, "Redis is unavailable", _RETRY)
    log.error("%s %s failed", request.method, request.path, exc_info=error)
    return Refusal(500, "something went wrong; the service's log has the cause")


async def _read_body(request: web.Request) -> None:
    """Read it here, under the limits. The request keeps it for the handler."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "send the body uncompressed")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES)
    try:
        async with asyncio.timeout(BODY_S):
            await request.read()
    except TimeoutError:
        raise Refusal(408, f"the body took over {BODY_S:g} seconds to arrive") from None
    except (HttpProcessingError, web.RequestPayloadError):
        raise Refusal(400, "the body is not valid HTTP") from None


async def _send(request: web.Request, response: web.StreamResponse) -> None:
    """aiohttp would hold a reply in memory for as long as its client does not read it."""
    async with asyncio.timeout(REPLY_S):
        await response.prepare(request)
        await response.write_eof()


def _unauthorized(message: str) -> Refusal:
    return Refusal(401, message, {"WWW-Authenticate": "Bearer"})


def _bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _is_token(given: str, token: str | None) -> bool:
    if not token:
        return False
    return compare_digest(given.encode(errors="surrogatepass"), token.encode(errors="surrogatepass"))


def _hostname(host: str) -> str:
    try:
        return (urlsplit(host if "://" in host else f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


@lru_cache(maxsize=64)
def _is_local_or_address(name: str) -> bool:
    with suppress(ValueError):
        ipaddress.ip_address(name)
        return True
    return name == "localhost" or name.endswith(".localhost")


def _raise_open_files() -> int:
    """Many systems start a process at 1,024 open files, and let it ask for more."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_OPEN_REQUESTS + _SPARE_FILES
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    with suppress(ValueError, OSError):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(hard, wanted)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(resource.getrlimit(resource.RLIMIT_NOFILE)[0], 2 * _SPARE_FILES)


def _quotes_no_request(record: logging.LogRecord) -> bool:
    """aiohttp logs the text of a request that it cannot parse, and with it any token."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)


log.addFilter(_quotes_no_request)
logging.getLogger("aiohttp.websocket").disabled = True  # Its one warning quotes a client's header.

"""How much a client may ask: requests, open streams, and the size and pace of bodies."""

import asyncio
import math
import resource
import time
from collections import Counter
from contextlib import suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError

from winprob_services.web.refusals import RETRY_SOON, Refusal

MAX_BODY_BYTES = 8 * 2**20
BODY_S = 30.0
REPLY_S = 60.0
IDLE_S = 120.0
MAX_OPEN_REQUESTS = 50_000  # Streams included. Fewer if the process may not open that many files.
MAX_REQUESTS_PER_WINDOW = 50_000  # From one address, which may be a proxy whose clients all reconnect.
WINDOW_S = 10.0

_SPARE_FILES = 512  # For Redis, and for the connections that are being refused.
_LARGE_REPLY_BYTES = 2**16


class Load:
    def __init__(self) -> None:
        self.open_requests = 0
        self._max_open = min(MAX_OPEN_REQUESTS, _raise_open_files() - _SPARE_FILES)
        self._requests: Counter[str | None] = Counter()
        self._window_began = -math.inf

    def admit(self, request: web.Request) -> None:
        """Count the request, and refuse it if it is one too many."""
        if (now := time.monotonic()) >= self._window_began + WINDOW_S:
            self._window_began = now
            self._requests.clear()
        self._requests[request.remote] += 1
        if self._requests[request.remote] > MAX_REQUESTS_PER_WINDOW:
            limit = f"{MAX_REQUESTS_PER_WINDOW} in {WINDOW_S:g} seconds from one address"
            wait = {"Retry-After": str(int(self._window_began + WINDOW_S - now) + 1)}
            raise Refusal(429, f"too many requests: the limit is {limit}", wait)
        if self.open_requests >= self._max_open:
            message = f"too many open requests and streams: the limit is {self._max_open}"
            raise Refusal(503, message, RETRY_SOON)


async def read_body(request: web.Request) -> None:
    """Read it here, under the limits. The request keeps it for the handler."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "send the body uncompressed")
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        async with asyncio.timeout(BODY_S):
            await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large() from None
    except TimeoutError:
        raise Refusal(408, f"the body took over {BODY_S:g} seconds to arrive") from None
    except (HttpProcessingError, web.RequestPayloadError):
        raise Refusal(400, "the body is not valid HTTP") from None


async def send_if_large(request: web.Request, response: web.StreamResponse) -> None:
    """aiohttp would hold a reply in memory for as long as its client does not read it."""
    if (response.content_length or 0) > _LARGE_REPLY_BYTES:
        async with asyncio.timeout(REPLY_S):
            await response.prepare(request)
            await response.write_eof()


def _too_large() -> Refusal:
    return Refusal(413, f"the body is too large: the limit is {MAX_BODY_BYTES // 2**20} MiB")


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

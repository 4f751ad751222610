"""A cap on the calls made with one key. Redis counts them, so it holds across restarts and replicas."""

import asyncio
from hashlib import sha256

from winprob_services.bus import keys
from winprob_services.bus.connection import Bus, Script
from winprob_services.ingest.polled.fetching import MAX_RETRY_AFTER_S, FeedError
from winprob_services.ingest.sender import patiently

WINDOW_DAYS = 30  # Rolling, as Sportradar's is.

# Books a call, and returns the milliseconds until it may be made, or minus those until one falls free.
_BOOK = Script(f"""#!lua flags=allow-oom
local time, window = redis.call('TIME'), {WINDOW_DAYS * 86_400_000}
local now, most = time[1] * 1000 + math.floor(time[2] / 1000), tonumber(ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
local blocking = redis.call('ZRANGE', KEYS[1], -most, -most)[1]
if blocking then return now - window - blocking end
local at = math.max(now, (redis.call('ZRANGE', KEYS[1], -1, -1)[1] or 0) + ARGV[2])
redis.call('ZADD', KEYS[1], at, at)
redis.call('PEXPIREAT', KEYS[1], at + window)
return at - now
""")


class Quota:
    def __init__(self, bus: Bus, api_key: str, calls: int, gap_s: float) -> None:
        self._bus = bus
        self._key = keys.calls(sha256(api_key.encode()).hexdigest()[:16])
        self._calls = calls
        self._gap_ms = max(round(1000 * gap_s), 1)  # A call's time is its name, so no two may share one.

    async def spend(self) -> None:
        """Return when a call may be made, and count it. Raises FeedError if none is left."""
        wait_s = await patiently(lambda: _BOOK(self._bus, [self._key], self._calls, self._gap_ms)) / 1000
        if wait_s < 0:
            spent = f"the {self._calls:,} calls allowed in {WINDOW_DAYS} days are spent"
            raise FeedError("quota", spent, min(-wait_s, MAX_RETRY_AFTER_S))
        await asyncio.sleep(wait_s)

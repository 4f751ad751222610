"""The alerts that one receiver has yet to get. Its cursor is in Redis, so a restart loses none."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, RETRY_S, Bus
from winprob_services.gateway.queries import AlertFilter
from winprob_services.gateway.shown import ShownAlert, decode_alert

FIRST_RETRY_S = 0.5
LONGEST_RETRY_S = 30.0
_HEAD_START_S = 60  # A new receiver starts this far back, since the other services may have started first.


async def announcements(bus: Bus, receiver: str, wanted: AlertFilter) -> AsyncIterator[ShownAlert]:
    """Each in order, when its delay has passed. One counts as delivered once the next is asked for."""
    while True:
        try:
            async for alert in _from_the_cursor(bus, receiver, wanted):
                yield alert
        except BUS_ERRORS:
            await asyncio.sleep(RETRY_S)


async def _from_the_cursor(bus: Bus, receiver: str, wanted: AlertFilter) -> AsyncIterator[ShownAlert]:
    first = f"{int(1000 * (time.time() - wanted.delay - _HEAD_START_S))}-0"
    if (cursor := await bus.redis.hget(keys.DELIVERED, receiver)) is None:
        await bus.redis.hsetnx(keys.DELIVERED, receiver, cursor := first)
    while True:
        reply = await bus.redis.xread({keys.ANNOUNCEMENTS: cursor}, count=100, block=1000)
        for cursor, fields in reply[0][1] if reply else ():
            alert = decode_alert(fields[b"data"])
            if wanted.wants_alert(alert):
                if wanted.delay:
                    await asyncio.sleep(alert.at + wanted.delay - time.time())
                # The receiver may hold the alert that this withdraws, from before its game was hidden.
                is_withdrawal = alert.status != "raised"
                if is_withdrawal or not await bus.redis.sismember(keys.HIDDEN, alert.game_id or ""):
                    yield alert
            with suppress(*BUS_ERRORS):  # A full Redis must not cause repeats.
                await bus.redis.hset(keys.DELIVERED, receiver, cursor)


def backoff() -> Iterator[float]:
    wait = FIRST_RETRY_S
    while True:
        yield wait
        wait = min(2 * wait, LONGEST_RETRY_S)

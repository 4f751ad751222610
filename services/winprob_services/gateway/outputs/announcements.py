"""The alerts that one receiver has yet to get. Its cursor is in Redis, so a restart loses none."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, RETRY_S, Bus
from winprob_services.gateway.queries import AlertFilter
from winprob_services.gateway.state.display import ShownAlert, decode_alert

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
    first = f"{int(1000 * (bus.now() - wanted.delay - _HEAD_START_S))}-0".encode()
    cursor, key = await bus.redis.hget(keys.DELIVERED, receiver), keys.standing_at(receiver)
    unsaved: set[str] = set()  # Of those that stand at the receiver, while Redis is full.

    async def note_sent(*alert_ids: str) -> None:
        unsaved.update(alert_ids)
        with suppress(*BUS_ERRORS):
            await bus.redis.sadd(key, *unsaved)
            unsaved.clear()

    if not await bus.redis.exists(key):
        await note_sent("", *await _raised_up_to(bus, cursor, wanted))  # Redis keeps no empty set.
    if cursor is None:
        await bus.redis.hsetnx(keys.DELIVERED, receiver, first)
    place = cursor or first
    while True:
        reply = await bus.redis.xread({keys.ANNOUNCEMENTS: place}, count=100, block=1000)
        for place, fields in reply[0][1] if reply else ():
            alert = decode_alert(fields[b"data"])
            if alert.status != "raised":
                # It goes to those who got the alert, even if that is now hidden or outside their filter.
                if alert.id in unsaved or await bus.redis.sismember(key, alert.id):
                    await _until_due(bus, alert, wanted.delay)
                    yield alert
                    unsaved.discard(alert.id)
                    await forget(bus, receiver, alert)
            elif wanted.wants_alert(alert):
                await _until_due(bus, alert, wanted.delay)
                if not await is_withheld(bus, alert):
                    await note_sent(alert.id)  # First, since a crash may come just after it has arrived.
                    yield alert
            with suppress(*BUS_ERRORS):  # A full Redis must not cause repeats.
                await bus.redis.hset(keys.DELIVERED, receiver, place)


async def is_withheld(bus: Bus, alert: ShownAlert) -> bool:
    return alert.status == "raised" and bool(await bus.redis.sismember(keys.HIDDEN, alert.game_id or ""))


async def forget(bus: Bus, receiver: str, alert: ShownAlert) -> None:
    """The alert does not stand at the receiver, so no withdrawal of it is to follow."""
    with suppress(*BUS_ERRORS):
        await bus.redis.srem(keys.standing_at(receiver), alert.id)


async def _until_due(bus: Bus, alert: ShownAlert, delay: float) -> None:
    if delay:
        await asyncio.sleep(alert.at + delay - bus.now())


async def _raised_up_to(bus: Bus, cursor: bytes | None, wanted: AlertFilter) -> set[str]:
    """What stands at a receiver whose place was stored without a record of that."""
    entries = await bus.redis.xrange(keys.ANNOUNCEMENTS, "-", cursor) if cursor else []
    latest = {alert.id: alert for alert in (decode_alert(fields[b"data"]) for _, fields in entries)}
    return {alert.id for alert in latest.values() if alert.status == "raised" and wanted.wants_alert(alert)}


def backoff() -> Iterator[float]:
    wait = FIRST_RETRY_S
    while True:
        yield wait
        wait = min(2 * wait, LONGEST_RETRY_S)

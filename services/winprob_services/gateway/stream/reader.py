"""Reading the `updates` stream in order, each update when its delay has passed."""

import asyncio
from collections import deque

from winprob_services.bus import keys
from winprob_services.bus.connection import Bus
from winprob_services.bus.messages.updates import Update
from winprob_services.gateway.state.view import Position

BATCH = 64
_BLOCK_MS = 1000
_LONGEST_NAP_S = 1.0


class Gap(Exception):
    """The updates that come next are gone, or Redis no longer holds the last one that was read."""


async def read_after(bus: Bus, number: int, count: int = BATCH, block_ms: int | None = None) -> list[Update]:
    reply = await bus.redis.xread({keys.UPDATES: f"{number}-0"}, count=count, block=block_ms)
    updates = [Update.from_entry(*entry) for entry in reply[0][1]] if reply else []
    # XREAD skips trimmed entries without a word.
    if updates and updates[0].number != number + 1:
        raise Gap
    return updates


class Reader:
    def __init__(self, bus: Bus, delay: float, position: Position) -> None:
        self.position = position
        self._bus = bus
        self._delay = delay
        self._early: deque[Update] = deque()

    async def next(self) -> list[Update]:
        """Wait for at least one update. Only the live reader blocks, so delays need no connections."""
        while not (updates := await self.due(None if self._delay else _BLOCK_MS)):
            if self._early:
                await asyncio.sleep(self._early[0].at + self._delay - self._bus.now())
            else:
                await self.check()
                await asyncio.sleep(min(self._delay, _LONGEST_NAP_S))
        return updates

    async def due(self, block_ms: int | None = None) -> list[Update]:
        if not self._early:
            self._early.extend(await read_after(self._bus, self.position.number, block_ms=block_ms))
        updates, then = [], self._bus.now() - self._delay
        while self._early and (not self._delay or self._early[0].at <= then):
            updates.append(self._early.popleft())
        if updates:
            self.position = Position(updates[-1].number, updates[-1].at)
        return updates

    async def check(self) -> None:
        """A Redis that was emptied, or that failed over to a replica that lagged, gives numbers out again."""
        if self.position.at is not None:
            entry_id = f"{self.position.number}-0"
            entries = await self._bus.redis.xrange(keys.UPDATES, entry_id, entry_id)
            if not entries or Update.from_entry(*entries[0]).at != self.position.at:
                raise Gap

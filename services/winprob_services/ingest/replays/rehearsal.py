"""What a replay may do to the games that Redis already has.

A paced replay shows them again from where it was asked to, unless it is the same one, back after a
crash. Redis tells the two apart by a record that a clean stop deletes, and that otherwise lapses.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from hashlib import blake2b

from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, Bus
from winprob_services.bus.messages.inputs import Rewind
from winprob_services.bus.messages.updates import Ticker
from winprob_services.bus.publish import pulse
from winprob_services.ingest.sender import Sender, patiently
from winprob_services.ingest.settings import IngestSettings

log = logging.getLogger(__name__)

RESUME_WITHIN_S = 300
_STOP_S = 2
_POLL_S = 0.01


class Rehearsal:
    def __init__(self, bus: Bus, sources: Sequence[str], settings: IngestSettings) -> None:
        command = repr((list(sources), settings.games, settings.pace, settings.start_at, settings.league))
        self._redis = bus.redis
        self._key = keys.rehearsal(blake2b(command.encode(), digest_size=8).hexdigest())
        self._begun: dict[str, int] = {}  # The version that each game's ticker had before.
        self._has_warned = False

    @asynccontextmanager
    async def ending_when_stopped(self) -> AsyncIterator[None]:
        try:
            yield
        except asyncio.CancelledError:
            with suppress(TimeoutError, *BUS_ERRORS):
                async with asyncio.timeout(_STOP_S):
                    await self._redis.delete(self._key)
            raise

    async def keep_alive(self) -> None:
        """A replica that stopped has deleted the record, which those that go on then restore."""
        with suppress(*BUS_ERRORS):
            if self._begun and not await self._redis.expire(self._key, RESUME_WITHIN_S):
                await self._save(self._begun)

    async def may_alter(self, sender: Sender, game_id: str) -> bool:
        ticker = await sender.ticker(game_id)
        if (was_live := ticker is not None and ticker.origin == "live") and not self._has_warned:
            self._has_warned = True
            log.warning(
                "the replay leaves out the games that were followed live, such as %s; "
                "rehearse them with another --data-dir",
                game_id,
            )
        return not was_live

    async def begin(self, sender: Sender, game_id: str, forecasters: list[str]) -> Ticker | None:
        """Rewind the game, or return how far this rehearsal had got with it."""
        before, ticker = await self.recall(game_id), await sender.ticker(game_id)
        if before is not None:
            return ticker if ticker and ticker.version > before else None  # Else the rewind is on its way.
        if ticker and ticker.rows:
            await sender.send([Rewind(*replace(sender, is_backfill=True).stamp(game_id), forecasters)])
        await self.note(game_id, ticker.version if ticker else 0)
        return await self._unless_rewound(sender, ticker) if ticker and ticker.rows else None

    async def _unless_rewound(self, sender: Sender, before: Ticker) -> Ticker | None:
        """Wait for the rewind, which in one batch with new plays would be announced as a correction."""
        asked_at, has_passed = sender.now(), False
        while (ticker := await sender.ticker(before.game_id)) and ticker.version == before.version:
            if has_passed:  # An operator holds the ticker, or someone has sent the game live plays.
                return None if ticker.held else ticker
            await asyncio.sleep(_POLL_S)
            has_passed = await patiently(lambda: pulse(sender.context.bus)) > asked_at
        return None

    async def recall(self, name: str) -> int | None:
        """What `note` was given for a game or a recording, if this rehearsal has begun it."""
        if name not in self._begun and (stored := await patiently(lambda: self._redis.hget(self._key, name))):
            self._begun[name] = int(stored)
        return self._begun.get(name)

    async def note(self, name: str, version: int = 0) -> None:
        self._begun[name] = version
        await patiently(lambda: self._save({name: version}))

    async def _save(self, begun: dict[str, int]) -> None:
        pipeline = self._redis.pipeline(transaction=False)
        await pipeline.hset(self._key, mapping=begun).expire(self._key, RESUME_WITHIN_S).execute()

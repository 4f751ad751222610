"""Each finished game's digest. It is worked out when a season first needs it, and then kept in Redis."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from winprob.batching import batched
from winprob.story.digest import METHOD, Digest, digest_of
from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, Bus
from winprob_services.gateway.state import stories

_PER_TURN = 64
_PER_READ = 8  # Whole games, which are unpacked on the event loop.

_decode = msgpack.Decoder(Digest).decode


class Edition(NamedTuple):
    """A game as one ticker has it. The teams are there because a table of teams can rename them."""

    game_id: str
    version: int
    updated_at: float
    forecaster: str
    home: str | None
    away: str | None

    @property
    def mark(self) -> bytes:
        """What its stored digest begins with."""
        return b"%d %d %r\n" % (METHOD, self.version, self.updated_at)


class Digests:
    def __init__(self, bus: Bus, model: str, off_the_loop: Callable[..., Awaitable[Any]]) -> None:
        self._bus = bus
        self._model = model
        self._off_the_loop = off_the_loop
        self._seen: dict[str, Edition] = {}  # Those that Redis had, when it was last asked.
        self._working = asyncio.Lock()  # So that those who ask together share the work.

    async def prepare(self, games: Sequence[Edition], seconds: float | None) -> int:
        """Work out those that are missing, for about so long. Returns how many still may be."""
        clock = asyncio.get_running_loop().time
        began, missing = clock(), [game for game in games if self._seen.get(game.game_id) != game]
        left = len(missing)
        for some in batched(missing, _PER_TURN):
            await self._packed(some)
            left -= len(some)
            if seconds is not None and clock() - began > seconds:
                break
        return left

    async def read(self, games: Sequence[Edition]) -> list[Digest]:
        return list(map(_decode, await self._packed(games)))

    async def _packed(self, games: Sequence[Edition]) -> list[bytes]:
        found = await self._stored(games)
        for some in batched((game for game in games if game not in found), _PER_READ):
            async with self._working:
                found |= await self._stored(some)
                if missing := [game for game in some if game not in found]:
                    found |= await self._make(missing)
        self._seen |= {game.game_id: game for game in games}
        return [found[game] for game in games]

    async def _stored(self, games: Sequence[Edition]) -> dict[Edition, bytes]:
        values = await self._bus.redis.hmget(keys.DIGESTS, [game.game_id for game in games])
        return {
            game: value[len(mark) :]
            for game, value in zip(games, values, strict=True)
            if value and value.startswith(mark := game.mark)
        }

    async def _make(self, games: list[Edition]) -> dict[Edition, bytes]:
        stored = await stories.read(self._bus, [one.game_id for one in games], [one.version for one in games])
        made: dict[Edition, bytes] = await self._off_the_loop(self._digest, games, stored)
        fields = {game.game_id: game.mark + packed for game, packed in made.items()}
        with suppress(*BUS_ERRORS):  # A full Redis only makes the next answer as slow as this one.
            await self._bus.redis.pipeline(transaction=False).hset(keys.DIGESTS, mapping=fields).execute()
        return made

    def _digest(self, games: list[Edition], stored: list[stories.StoredGame]) -> dict[Edition, bytes]:
        return {
            game: msgpack.encode(
                digest_of(
                    replace(one.header.details, home=game.home, away=game.away),
                    one.story(game.forecaster, self._model),
                )
            )
            for game, one in zip(games, stored, strict=True)
        }

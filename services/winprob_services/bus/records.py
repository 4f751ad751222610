"""A game's stored record: a Redis list of MessagePack entries, squeezed into one when the game ends."""

import zlib
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from msgspec import msgpack

from winprob_services.bus.commit import Writes
from winprob_services.bus.connection import Bus

Entry = TypeVar("Entry")

_ZLIB = b"\x78"  # How zlib's output begins, and no MessagePack array does.
_LEVEL = 3


class Records(Generic[Entry]):
    def __init__(self, entries: type[list[Entry]]) -> None:
        self._decode = msgpack.Decoder(entries).decode

    async def read(self, bus: Bus, keys: Sequence[str]) -> list[list[Entry]]:
        """The entries under each key, in one round trip."""
        if not keys:
            return []
        pipeline = bus.redis.pipeline(transaction=False)
        for key in keys:
            pipeline.lrange(key, 0, -1)
        stored: list[Any] = await pipeline.execute()
        return [[entry for item in items for entry in self._unpack(item)] for items in stored]

    def append(self, writes: Writes, key: str, entries: list[Entry]) -> None:
        writes.add("RPUSH", key, msgpack.encode(entries))

    def compact(self, writes: Writes, key: str, entries: list[Entry]) -> None:
        writes.add("DEL", key)
        writes.add("RPUSH", key, zlib.compress(msgpack.encode(entries), _LEVEL))

    def _unpack(self, item: bytes) -> list[Entry]:
        return self._decode(zlib.decompress(item) if item.startswith(_ZLIB) else item)

"""A page of games or alerts, newest first. A page begins after a given item, so it never shifts."""

import math
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from msgspec import Raw, json

from winprob.errors import InputError
from winprob_services.bus.connection import Bus
from winprob_services.bus.messages.updates import UpdateKind
from winprob_services.gateway.state.view import View

_PER_READ = 100  # Few enough that a live update waits about a millisecond for its turn.

Item = TypeVar("Item")


class Place(NamedTuple):
    """Where an item stands in its index."""

    score: float
    name: str

    def __str__(self) -> str:
        return f"{self.score!r}_{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Place":
        score, separator, name = text.partition("_")
        try:
            if separator and math.isfinite(float(score)):
                return cls(float(score), name)
        except ValueError:
            pass
        raise InputError("after must be as the Link header of the page before gave it")


async def cheapest(
    bus: Bus, choices: Sequence[set[str]], scores: tuple[float, float], limit: int
) -> list[str]:
    """Of several sets of indexes that each hold every wanted item, the one that takes fewest reads."""
    indexes = list(set().union(*choices))
    pipeline = bus.redis.pipeline(transaction=False)
    for index in indexes:
        pipeline.zcount(index, *scores)
    sizes = dict(zip(indexes, await pipeline.execute(), strict=True))
    most_wanted = min(sum(map(sizes.__getitem__, choice)) for choice in choices)
    if not most_wanted:
        return []

    def reads(choice: set[str]) -> float:
        """Each index is read until it has given a page, and wanted items are taken to be evenly spread."""
        per_page = max(limit, _PER_READ) * sum(map(sizes.__getitem__, choice)) / most_wanted
        return float(sum(min(sizes[index], per_page) for index in choice))

    return [index for index in min(choices, key=reads) if sizes[index]]


@dataclass
class Listing(Generic[Item]):
    view: View
    kind: UpdateKind
    indexes: Collection[str]  # An item is in any of these.
    select: Callable[[bytes], Item | None]  # The item that is stored as these bytes, if it is wanted.
    place: Callable[[Item], Place]
    lowest: float = -math.inf
    highest: float = math.inf
    among: Sequence[str] | None = None  # The few names worth reading, where they are known.
    reorders_ties: bool = False  # Whether `place` puts items of one score in another order than the index.

    async def page(self, limit: int, after: str) -> tuple[list[Raw], Place | None]:
        """The items as JSON, encoded a few at a time, and where the next page starts if there is one."""
        top = Place.parse(after) if after else Place(math.inf, "")
        found: dict[Place, Raw] = {}

        def consider(data: bytes) -> bool:
            if data and (item := self.select(data)) is not None and (place := self.place(item)) < top:
                found[place] = Raw(json.encode(item))
                return True
            return False

        # The index is today's. What has changed since is placed by what it was, wherever it is now.
        for index in self.indexes:
            taken = 0
            async for names, reached in self._scan(index, min(top.score, self.highest)):
                undone = await self.view.undone(self.kind)
                unchanged = [name for name in names if name not in undone]
                taken += sum(map(consider, await self.view.read(self.kind, unchanged)))
                if taken > limit and not (self.reorders_ties and reached >= sorted(found)[-limit].score):
                    break
        for data in (await self.view.undone(self.kind)).values():
            consider(data)
        places = sorted(found, reverse=True)
        return [found[place] for place in places[:limit]], places[limit - 1] if len(places) > limit else None

    async def _scan(self, index: str, score: float) -> AsyncIterator[tuple[list[str], float]]:
        """Some names at a time, with the score of the last."""
        if self.among is not None:
            yield list(self.among), -math.inf
            return
        read, ties = self.view.bus.redis.zrevrangebyscore, 0
        while entries := await read(index, score, self.lowest, ties, _PER_READ, withscores=True):
            yield [name.decode() for name, _ in entries], entries[-1][1]
            if len(entries) < _PER_READ:
                return
            last = entries[-1][1]
            ties = (ties if last == score else 0) + sum(other == last for _, other in entries)
            score = last

"""The ids sent for each game, so that a batch past a limit is refused before it is acknowledged."""

from collections import defaultdict
from collections.abc import Iterable

from winprob.errors import InputError

_REMEMBERED = 100_000  # Ids. A full night has a tenth of that.

Key = tuple[str, str]  # A game id and a forecaster.


class Tally:
    def __init__(self, limit: int, things: str) -> None:
        self._limit = limit
        self._things = things
        self._ids: dict[Key, set[str]] = {}  # The most recently used last.
        self._size = 0

    def __contains__(self, key: Key) -> bool:
        return key in self._ids

    def add(self, sent: Iterable[tuple[Key, list[str]]]) -> None:
        """Count all of the ids, or raise InputError and count none."""
        new: defaultdict[Key, set[str]] = defaultdict(set)
        for key, ids in sent:
            new[key] |= set(ids) - self._ids.get(key, set())
        for key, unseen in new.items():
            if len(unseen) + len(self._ids.get(key, ())) > self._limit:
                raise InputError(f"too many for {key[0]}: the limit is {self._limit} {self._things}")
        for key, unseen in new.items():
            held = self._ids[key] = self._ids.pop(key, set())
            held |= unseen
            self._size += len(unseen)
        while self._size + len(self._ids) > _REMEMBERED:
            self._size -= len(self._ids.pop(next(iter(self._ids))))

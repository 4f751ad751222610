"""Answers that are slow to make, shared by all who ask. Everyone asks at once, when a game changes."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """A key must name everything that its answer depends on, since none is ever withdrawn."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._answers: dict[Hashable, asyncio.Task[Any]] = {}  # The last to be used comes last.

    async def get(self, key: Hashable, make: Callable[[], Coroutine[Any, Any, T]]) -> T:
        answer: asyncio.Task[T] | None = self._answers.pop(key, None)
        if answer is None or (answer.done() and answer.exception()):
            answer = asyncio.create_task(make())
        self._answers[key] = answer
        if len(self._answers) > self._size:
            del self._answers[next(iter(self._answers))]
        return await asyncio.shield(answer)  # The others still want it if this client hangs up.

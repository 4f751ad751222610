"""Costly work, done one piece at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from winprob_services.web.refusals import RETRY_SOON, Refusal


class Turns:
    """A queue that refuses anyone who would make it longer than `most`."""

    def __init__(self, most: int, of_what: str) -> None:
        self._most, self._of_what = most, of_what
        self._length = 0
        self._working = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self._length >= self._most:
            raise Refusal(503, f"too many {self._of_what} at once: the limit is {self._most}", RETRY_SOON)
        self._length += 1
        try:
            async with self._working:
                yield
        finally:
            self._length -= 1

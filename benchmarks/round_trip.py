"""A sender who is also a viewer, and times each play from its POST until it comes back."""

import asyncio
import itertools
import re
import time

import aiohttp
from msgspec import json, to_builtins

from tests.stack import Run, eventually

_ID = re.compile(rb'"play_id":"(t\d+)"')


def new_session():
    headers = {"Authorization": f"Bearer {Run.token}", "Content-Type": "application/json"}
    unlimited = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(), connector=unlimited)


def posts(games, at_once):
    """Plays for ever, a few games at a time."""
    numbers, rounds = itertools.count(), itertools.count()
    for start in itertools.cycle(range(0, len(games), at_once)):
        prefix, some = f"r{next(rounds)}-", games[start : start + at_once]
        for plays in itertools.zip_longest(*(game.plays for game in some)):
            for game, play in zip(some, plays, strict=True):
                if play:
                    yield to_builtins(play) | {
                        "game_id": prefix + game.details.game_id,
                        "play_id": f"t{next(numbers)}",
                    }


class Client:
    def __init__(self, session, url, plays, rate):
        self._session, self._url, self._posts, self._rate = session, url, plays, rate
        self._sent, self._delays = {}, []

    async def listen(self, response):
        async for chunk in response.content.iter_any():
            now = time.perf_counter()
            self._delays += [now - self._sent.pop(name) for name in _ID.findall(chunk) if name in self._sent]

    async def post(self, body):
        async with self._session.post(f"{self._url}/api/v1/plays", data=json.encode(body)) as reply:
            reply.raise_for_status()

    async def timed(self, seconds):
        """The delay of each play. One is sent on time whether or not the last has been answered."""

        async def send(body):
            self._sent[body["play_id"].encode()] = time.perf_counter()
            await self.post(body)

        began, self._delays = time.perf_counter(), []
        async with asyncio.TaskGroup() as tasks:
            for number in range(int(seconds * self._rate)):
                await asyncio.sleep(began + number / self._rate - time.perf_counter())
                tasks.create_task(send(next(self._posts)))
        await eventually(lambda: not self._sent)
        return self._delays

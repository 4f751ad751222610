"""One league's push stream from Sportradar, kept open and resumed."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable

import aiohttp
from yarl import URL

from winprob.errors import InputError
from winprob.feeds.json_stream import Splitter
from winprob_services.ingest.polled.fetching import Backoff, Client, FeedError

log = logging.getLogger(__name__)

HEARTBEAT_S = 5.0  # Until the stream states its own.
MISSED_HEARTBEATS = 3

_HEARTBEAT = re.compile(rb'{\s*"heartbeat"\s*:\s*{\s*"interval"\s*:\s*([1-9][0-9]{2,4})\b')


class PushStream:
    """`take` gets each event. `note` learns each time it is heard or lost, and if that is a change."""

    def __init__(
        self, url: str, take: Callable[[bytes], Awaitable[None]], note: Callable[[bool], None]
    ) -> None:
        self.is_up = False
        self._url = URL(f"{url}/stream/en/events/subscribe")
        self._take = take
        self._note = note
        self._has_been_up = False
        self._heartbeat_s = HEARTBEAT_S
        self._session_id: str | None = None

    async def follow(self, client: Client, backoff: Backoff, not_in_plan_s: float) -> None:
        while True:
            try:
                await self._listen(client, backoff)
            except FeedError as error:
                self._set(False)
                if error.cause not in ("timeout", "connection"):
                    self._session_id = None  # It may be the session that is refused.
                is_not_in_plan = error.cause in ("403", "404") and not self._has_been_up
                if is_not_in_plan and not backoff.failures:
                    log.warning("Sportradar's push stream is an add-on. Without it, games are polled.")
                await backoff.failed(error, not_in_plan_s * is_not_in_plan)

    async def _listen(self, client: Client, backoff: Backoff) -> None:
        url = self._url.with_query(resumeSessionId=self._session_id) if self._session_id else self._url
        async with client.open(str(url), {}) as response:
            self._session_id = response.url.query.get("sessionId", self._session_id)
            splitter = Splitter()
            while True:
                for message in await self._next_messages(response, splitter):
                    if heartbeat := _HEARTBEAT.match(message):
                        self._heartbeat_s = int(heartbeat[1]) / 1000
                    else:
                        await self._take(message)
                backoff.succeeded()
                self._set(True)

    async def _next_messages(self, response: aiohttp.ClientResponse, splitter: Splitter) -> list[bytes]:
        async with asyncio.timeout(self._heartbeat_s * MISSED_HEARTBEATS):
            while chunk := await response.content.readany():
                try:
                    if messages := list(splitter.feed(chunk)):
                        return messages
                except InputError as error:
                    raise FeedError("document", str(error)) from None
        raise FeedError("connection", "the stream ended")

    def _set(self, is_up: bool) -> None:
        has_changed, self.is_up = is_up != self.is_up, is_up
        self._has_been_up |= is_up
        self._note(has_changed)

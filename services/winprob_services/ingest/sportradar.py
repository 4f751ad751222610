"""Sportradar: the push stream for speed, and REST for the schedule, the status and catching up."""

import asyncio
import datetime
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import aiohttp
from yarl import URL

from winprob.errors import InputError
from winprob.feeds import sportradar
from winprob.feeds.documents import OnError
from winprob.feeds.json_stream import Splitter
from winprob.feeds.sportradar_stream import Events
from winprob.game.details import Details
from winprob.game.plays import Play
from winprob_services.bus.inputs import Delete, GameInput, Put
from winprob_services.ingest.bounds import Faults
from winprob_services.ingest.feed import Feed
from winprob_services.ingest.fetching import Backoff, Client, FeedError
from winprob_services.ingest.followed import Followed
from winprob_services.ingest.outlet import Outlet
from winprob_services.ingest.settings import IngestSettings

HEARTBEAT_S = 5.0  # Until the stream states its own.
MISSED_HEARTBEATS = 3
POLLS_WITH_STREAM = 10  # While the stream is up, REST only checks it, and every call counts against a quota.
NO_STREAM_POLLS = 150  # How long to leave a stream that the plan does not include.
TRIAL_GAP_S = 1.1  # A trial key allows one call a second.

_HEARTBEAT = re.compile(rb'{\s*"heartbeat"\s*:\s*{\s*"interval"\s*:\s*([1-9][0-9]{2,4})\b')


class Sportradar(Feed):
    SCHEDULE_POLLS = 30

    def __init__(self, outlet: Outlet, settings: IngestSettings) -> None:
        super().__init__(outlet, settings)
        self._url = settings.sportradar_url.rstrip("/")
        self._events: dict[str, Events] = {}
        self._streaming = self._has_streamed = False
        self._heartbeat_s = HEARTBEAT_S
        self._session_id: str | None = None

    def connect(self, session: aiohttp.ClientSession) -> Client:
        key = {"x-api-key": self.settings.sportradar_key or ""}
        return Client(session, self.settings.feed_timeout, key, TRIAL_GAP_S * self._url.endswith("/trial"))

    def schedule_url(self, today: datetime.date) -> str:
        return f"{self._url}/v8/en/games/{today:%Y/%m/%d}/schedule.json"

    def game_url(self, key: str) -> str:
        return f"{self._url}/v8/en/games/{key}/pbp.json"

    def read_schedule(self, document: Any, on_error: OnError) -> Mapping[str, Details]:
        self._events = {uuid: events for uuid, events in self._events.items() if uuid in self.games}
        return sportradar.read_schedule(document, on_error)

    def wait_s(self, game: Followed) -> float:
        return max(super().wait_s(game), self.poll_s * POLLS_WITH_STREAM * self._streaming)

    async def take(self, kind: str, key: str, document: Any) -> Play | None:
        if kind != "event":
            return await super().take(kind, key, document)
        if (update := sportradar.read_push(document)) is None:
            return None
        # The stream's status never changes, so only REST's is believed.
        game = self.games.get(update.uuid) or await self.enter(update.uuid, update.details)
        events = self._events.setdefault(update.uuid, Events())
        return await self._send(game, events.take_pushed(update))

    async def take_game(self, key: str, document: Any) -> Play | None:
        """Not as a snapshot, which would delete what the stream has sent since."""
        errors = Faults()
        update = sportradar.read_play_by_play(document, errors.note)
        if update.uuid != key:
            raise InputError("the answer is not this game's play-by-play")
        game = await self.enter(key, update.details)
        await self.reject_rows(game, errors, update.plays)
        self._events.setdefault(key, Events()).take(update)
        found_over = game.last_play is None and game.details.status == "final"
        return await self._send(game, update, quiet=found_over)

    async def _send(self, game: Followed, update: sportradar.Update, quiet: bool = False) -> Play | None:
        outlet = replace(self.outlet, quiet=True) if quiet else self.outlet
        plays = self._events[game.key].plays
        game_id = await self.note_plays(game, plays) if plays else game.game_id or update.details.game_id
        messages: list[GameInput] = []
        if update.plays:
            messages.append(Put(*outlet.stamp(game_id), update.plays))
        if update.deleted:
            messages.append(Delete(*outlet.stamp(game_id), update.deleted, update.deleted_at))
        await outlet.send(messages)
        return plays[-1] if plays else None

    async def follow_more(self, client: Client) -> None:
        backoff = Backoff(self.outlet, "the push stream", self.poll_s / 2)
        while True:
            try:
                await self._listen(client, backoff)
            except FeedError as error:
                self._set_streaming(False)
                if error.cause not in ("timeout", "connection"):
                    self._session_id = None  # It may be the session that is refused.
                await backoff.failed(
                    error, self.poll_s * NO_STREAM_POLLS * (error.cause == "403" and not self._has_streamed)
                )

    async def _listen(self, client: Client, backoff: Backoff) -> None:
        url = URL(f"{self._url}/stream/en/events/subscribe")
        if self._session_id:
            url = url.with_query(resumeSessionId=self._session_id)
        async with client.open(str(url), {}) as response:
            self._session_id = response.url.query.get("sessionId", self._session_id)
            splitter = Splitter()
            while True:
                for message in await self._next_messages(response, splitter):
                    await self._hear(message)
                backoff.succeeded()
                self._set_streaming(True)
                self.note_heard(self.games.values())

    async def _hear(self, message: bytes) -> None:
        if heartbeat := _HEARTBEAT.match(message):
            self._heartbeat_s = int(heartbeat[1]) / 1000
            return
        try:
            await self.receive("event", "", message)
        except InputError as error:
            await self.reject_once([error], message=message)

    async def _next_messages(self, response: aiohttp.ClientResponse, splitter: Splitter) -> list[bytes]:
        async with asyncio.timeout(self._heartbeat_s * MISSED_HEARTBEATS):
            while chunk := await response.content.readany():
                try:
                    if messages := list(splitter.feed(chunk)):
                        return messages
                except InputError as error:
                    raise FeedError("document", str(error)) from None
        raise FeedError("connection", "the stream ended")

    def _set_streaming(self, streaming: bool) -> None:
        """Either change can mean that events were missed, so REST catches up at once."""
        if streaming != self._streaming:
            self._streaming, self._has_streamed = streaming, True
            for game in self.games.values():
                game.wake.set()

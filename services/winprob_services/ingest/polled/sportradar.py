"""Sportradar: the push stream for speed, and REST for the schedule, the status and catching up."""

import asyncio
import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import aiohttp

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.feeds.sportradar import documents as sportradar
from winprob.feeds.sportradar.stream import Events
from winprob.game.details import Details
from winprob.game.leagues import rules_of
from winprob.game.plays import Play
from winprob.game.rules import League
from winprob_services.bus.messages.inputs import Delete, GameInput, Put
from winprob_services.ingest.polled.bounds import Faults, decode_document
from winprob_services.ingest.polled.feed import REMEMBERED_FAULTS
from winprob_services.ingest.polled.fetching import Backoff, Client
from winprob_services.ingest.polled.followed import Followed
from winprob_services.ingest.polled.quota import Quota
from winprob_services.ingest.polled.scheduled import ScheduledFeed
from winprob_services.ingest.polled.sportradar_push import PushStream
from winprob_services.ingest.seasons import HOUR_S, Page, skip
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

POLLS_WITH_STREAM = 10  # While the stream is up, REST only checks it, and every call counts against a quota.
NO_STREAM_POLLS = 150  # How long to leave a stream that the plan does not include.

# A trial key allows one call a second, and about 1,000 in 30 days.
TRIAL_GAP_S = 1.1
TRIAL_SLOWER = 15
TRIAL_SCHEDULE_POLLS = 144  # Four times on a day with no game.
TRIAL_NO_STREAM_POLLS = 2880  # A day.


class Sportradar(ScheduledFeed):
    NAME = "Sportradar"
    ADVICE: ClassVar[Mapping[str, str]] = {
        "403": "The key may be wrong, expired or for another product or level. Check WINPROB_SPORTRADAR_KEY; "
        "a trial key needs --sportradar-url https://api.sportradar.com/nba/trial.",
        "429": "The key's quota is spent, or it is used too often in a second. Your Sportradar account shows "
        "which. Raise --poll-seconds, or run fewer ingest replicas.",
        "quota": "Each call counts for 30 days. If the key has more left, raise --sportradar-calls.",
    }

    schedule_polls = 30

    def __init__(self, sender: Sender, settings: IngestSettings) -> None:
        super().__init__(sender, settings)
        self._events: dict[str, Events] = {}
        self._streams: dict[League, PushStream] = {}
        self._deleted: set[str] = set()
        self._no_stream_polls = NO_STREAM_POLLS
        if settings.is_sportradar_trial:
            self.poll_s *= TRIAL_SLOWER
            self.schedule_polls, self._no_stream_polls = TRIAL_SCHEDULE_POLLS, TRIAL_NO_STREAM_POLLS

    def connect(self, session: aiohttp.ClientSession) -> Client:
        settings, key, toll = self.settings, self.settings.sportradar_key or "", None
        if calls := settings.sportradar_calls:
            toll = Quota(
                self.sender.context.bus, key, calls, TRIAL_GAP_S * settings.is_sportradar_trial
            ).spend
        headers = {"X-Api-Key": key} | settings.headers_for(self.sender.source)
        return Client(session, self.sender.now, settings.feed_timeout, headers, toll)

    def schedule_url(self, league: League, today: datetime.date) -> str:
        return f"{self.urls[league]}/v8/en/games/{today:%Y/%m/%d}/schedule.json"

    def season_pages(self, league: League, today: datetime.date) -> Iterator[Page]:
        """One call, on a day with a game."""

        def read(body: bytes) -> Iterable[Details]:
            return sportradar.read_schedule(decode_document(body), skip).values()

        if any(game.details.league == league and game.over_at is None for game in self.games.values()):
            year = today.year - (today.month < rules_of(league).season_month)
            url = f"{self.urls[league]}/v8/en/games/{year}/REG/schedule.json"
            yield Page(f"{league} {year}", url, read, 20 * HOUR_S)

    def game_url(self, key: str) -> str:
        return f"{self.url_of(key)}/v8/en/games/{key}/pbp.json"

    def read_schedule(self, document: Any, league: League, on_error: OnError) -> Mapping[str, Details]:
        self._events = {uuid: events for uuid, events in self._events.items() if uuid in self.games}
        listed = sportradar.read_schedule(document, on_error)
        return {uuid: details for uuid, details in listed.items() if uuid not in self._deleted}

    def wait_s(self, game: Followed) -> float:
        stream = self._streams.get(game.details.rules.league)
        wait_s = max(super().wait_s(game), self.poll_s * POLLS_WITH_STREAM * bool(stream and stream.is_up))
        if game.over_at and self.settings.is_sportradar_trial:
            return max(wait_s, self.sender.now() - game.over_at)
        return wait_s

    async def take(self, kind: str, key: str, document: Any) -> Play | None:
        for uuid in sportradar.deleted_games(document):
            await self._drop(uuid)
        if kind != "event":
            return await super().take(kind, key, document)
        if (update := sportradar.read_push(document)) is None or update.uuid in self._deleted:
            return None
        if update.uuid not in self.games and not self.is_chosen(update.uuid, update.details):
            return None
        # The stream's status never changes, so only REST's is believed.
        game = self.games.get(update.uuid) or await self.enter(update.uuid, update.details)
        events = self._events.setdefault(update.uuid, Events())
        return await self._send(game, events.take_pushed(update))

    async def take_game(self, key: str, document: Any) -> Play | None:
        """Not as a snapshot, which would delete what the stream has sent since."""
        if key in self._deleted:
            return None
        errors = Faults()
        update = sportradar.read_play_by_play(document, errors.note)
        if update.uuid != key:
            raise InputError("the answer is not this game's play-by-play")
        game = await self.enter(key, update.details)
        await self.reject_rows(game, errors, update.plays)
        self._events.setdefault(key, Events()).take(update)
        found_over = game.last_play is None and game.details.status == "final"
        return await self._send(game, update, is_backfill=found_over)

    async def _drop(self, uuid: str) -> None:
        """A deleted game is most often a duplicate, so take back what it said of the real one."""
        if len(self._deleted) >= REMEMBERED_FAULTS:
            self._deleted.clear()
        self._deleted.add(uuid)
        if (game := self.games.pop(uuid, None)) is None:
            return
        game.is_dropped = True
        for other in self.games.values():
            if other.game_id == game.game_id:
                other.described = None
        play_ids = [play.play_id for play in self._events.pop(uuid, Events()).plays]
        if game.game_id and play_ids:
            await self.sender.send([Delete(*self.sender.stamp(game.game_id), play_ids)])

    async def _send(
        self, game: Followed, update: sportradar.Update, is_backfill: bool = False
    ) -> Play | None:
        sender = replace(self.sender, is_backfill=True) if is_backfill else self.sender
        plays = self._events[game.key].plays
        game_id = await self.note_plays(game, plays) if plays else game.game_id or update.details.game_id
        messages: list[GameInput] = []
        if update.plays:
            messages.append(Put(*sender.stamp(game_id), update.plays))
        if update.deleted:
            messages.append(Delete(*sender.stamp(game_id), update.deleted, update.deleted_at))
        await sender.send(messages)
        return plays[-1] if plays else None

    async def follow_more(self, client: Client) -> None:
        async with asyncio.TaskGroup() as tasks:
            for league, url in self.urls.items():
                stream = self._streams[league] = PushStream(
                    url, self._hear, partial(self._note_stream, league)
                )
                backoff = Backoff(self.sender, f"the {league} push stream", self.poll_s / 2)
                tasks.create_task(stream.follow(client, backoff, self.poll_s * self._no_stream_polls))

    async def _hear(self, message: bytes) -> None:
        try:
            await self.receive("event", "", message)
        except InputError as error:
            await self.reject_once([error], message=message)

    def _note_stream(self, league: League, has_changed: bool) -> None:
        """Either change can mean that events were missed, so REST catches up at once."""
        games = [game for game in self.games.values() if game.details.rules.league == league]
        if self._streams[league].is_up:
            self.note_heard(games)
        for game in games if has_changed else ():
            game.wake.set()

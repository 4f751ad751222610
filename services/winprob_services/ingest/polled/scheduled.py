"""A feed that finds its games on each league's schedule for the day."""

import asyncio
import datetime
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.game.details import Details, league_date
from winprob.game.leagues import rules_of
from winprob.game.plays import Play
from winprob.game.rules import League
from winprob_services.ingest.coverage import addresses
from winprob_services.ingest.polled.bounds import Faults
from winprob_services.ingest.polled.choice import Choice
from winprob_services.ingest.polled.feed import Feed
from winprob_services.ingest.polled.fetching import Client, FeedError
from winprob_services.ingest.seasons import Page, follow_season
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

IDLE_FACTOR = 5  # How much less often a schedule is read when no game is near.
NEAR_S = 3600


class ScheduledFeed(Feed):
    """A schedule's key is its league."""

    schedule_polls = 5  # Polls of a game for each one of the schedule.

    def __init__(self, sender: Sender, settings: IngestSettings) -> None:
        super().__init__(sender, settings)
        self.choice = Choice(settings)

    @cached_property
    def urls(self) -> dict[League, str]:
        return addresses(self.sender.source, self.settings)

    def url_of(self, key: str) -> str:
        """That of a game's league. A relay may list another league's games than it was asked for."""
        return self.urls.get(self.games[key].details.rules.league) or next(iter(self.urls.values()))

    @abstractmethod
    def schedule_url(self, league: League, today: datetime.date) -> str: ...

    @abstractmethod
    def read_schedule(self, document: Any, league: League, on_error: OnError) -> Mapping[str, Details]: ...

    def is_chosen(self, key: str, details: Details) -> bool:
        return self.choice.takes(details)

    async def take(self, kind: str, key: str, document: Any) -> Play | None:
        if kind == "game":
            return await self.take_game(key, document)
        errors, league = Faults(), rules_of(key).league
        listed = self.read_schedule(document, league, errors.note)
        self.scheduled_leagues.add(league)
        for own_key, details in listed.items():
            try:
                if self.is_chosen(own_key, details):
                    await self.enter(own_key, details)
            except InputError as error:
                errors.append(error)
        self.choice.note_read(self.sender.source, league)
        await self.reject_once(errors)
        return None

    async def find_games(self, client: Client) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(client.timeout_s):
                await asyncio.gather(*(feed.has_asked.wait() for feed in self.namers))
        async with asyncio.TaskGroup() as tasks:
            for league in self.urls:
                tasks.create_task(self.follow_schedule(client, league))
            tasks.create_task(
                follow_season(self.sender, self.season_client(client), self._season_pages, self.poll_s / 2)
            )

    def season_client(self, client: Client) -> Client:
        return client

    def _season_pages(self) -> list[Page]:
        today = league_date(self.sender.now())
        return [
            page
            for league in self.scheduled_leagues & self.urls.keys()
            for page in self.season_pages(league, today)
        ]

    @abstractmethod
    def season_pages(self, league: League, today: datetime.date) -> Iterable[Page]:
        """Where the season's results are. It is asked once the league's schedule has been read."""

    async def follow_schedule(self, client: Client, league: League) -> None:
        poller = self.poller(client, "schedule", league)
        while True:
            try:
                await poller.poll(self.schedule_url(league, league_date(self.sender.now())))
            except FeedError as error:
                self.has_asked.set()
                await self.failed(poller, error)
                continue
            self.trouble.answered(poller.what)
            self.has_asked.set()
            self.note_schedule(league)
            games = (game for game in self.games.values() if game.details.rules.league == league)
            is_near = any(game.over_at is None and game.tips_within(NEAR_S) for game in games)
            await asyncio.sleep(self.schedule_wait_s(is_near))

    def note_schedule(self, league: League) -> None:
        """The league's schedule has answered, changed or not."""

    def schedule_wait_s(self, is_near: bool) -> float:
        return self.poll_s * self.schedule_polls * (1 if is_near else IDLE_FACTOR)

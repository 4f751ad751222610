"""The NBA's liveData: scoreboard, odds and play-by-play."""

import asyncio
import datetime
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.feeds.nba import live as nba_live
from winprob.feeds.nba import odds as nba_odds
from winprob.feeds.nba import scoreboard as nba_scoreboard
from winprob.game.details import Details
from winprob.game.plays import Play
from winprob.game.rules import League
from winprob_services.ingest.polled.bounds import Faults
from winprob_services.ingest.polled.fetching import Client, FeedError, read_body
from winprob_services.ingest.polled.scheduled import ScheduledFeed
from winprob_services.ingest.seasons import HOUR_S, Page, skip
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

ODDS_POLLS = 30  # Polls of a game for each one of the odds.
STARTERS_POLLS = 15
STARTERS_S = 900  # How long before the tip they are first asked for.


class Nba(ScheduledFeed):
    NAME = "The NBA"
    ADVICE: ClassVar[Mapping[str, str]] = {
        "403": "It turns away many data centres' addresses, and some clients by their headers. Try another "
        "network or a proxy (HTTPS_PROXY), or --nba-headers 'Origin: https://www.nba.com', "
        "or add espn as a source."
    }
    HEADERS: ClassVar[Mapping[str, str]] = {"Referer": "https://www.nba.com/"}  # Without it, 403.

    def __init__(self, sender: Sender, settings: IngestSettings) -> None:
        super().__init__(sender, settings)
        self.url = settings.url_for("nba")
        self._odds: dict[str, nba_odds.Odds] = {}

    def schedule_url(self, league: League, today: datetime.date) -> str:
        return f"{self.url}/scoreboard/todaysScoreboard_00.json"

    def game_url(self, key: str) -> str:
        return f"{self.url}/playbyplay/playbyplay_{key}.json"

    def season_pages(self, league: League, today: datetime.date) -> Iterator[Page]:
        """It lies beside liveData. A relay that serves only that folder has none."""
        site, _, folder = self.url.rpartition("/")
        if folder == "liveData":
            url, read = (
                f"{site}/staticData/scheduleLeagueV2.json",
                partial(nba_scoreboard.read_season, on_error=skip),
            )
            yield Page("season", url, read, 6 * HOUR_S)

    def read_schedule(self, document: Any, league: League, on_error: OnError) -> Mapping[str, Details]:
        return {details.game_id: details for details in nba_scoreboard.read_scoreboard(document, on_error)}

    async def take(self, kind: str, key: str, document: Any) -> Play | None:
        if kind == "game":
            return await self.take_game(key, document)
        if kind == "starters":
            details = nba_live.read_box_score(document if isinstance(document, dict) else {})
            if details.game_id == key and (game := self.games.get(key)):
                await self.enter(key, replace(game.details, starters=details.starters))
            return None
        if kind == "odds":
            errors = Faults()
            self._odds = nba_odds.read_odds(document, errors.note)
            await self.reject_once(errors)
        else:
            await super().take(kind, key, document)
        for game_id, odds in self._odds.items():
            if (game := self.games.get(game_id)) and (kind == "odds" or not game.priced):
                await self.price(game, odds.latest, late=odds.opening)
        return None

    async def take_game(self, key: str, document: Any) -> Play | None:
        listed = self.games[key].details if key in self.games else None
        errors = Faults()
        details, plays = nba_live.read_play_by_play(document, listed, errors.note)
        if details.game_id != key:
            raise InputError("the answer is not this game's play-by-play")
        game = self.games.get(key) or await self.enter(key, details)
        await self.sender.send(await self.all_plays(game, plays, errors))
        return plays[-1] if plays else None

    async def follow_more(self, client: Client) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._follow_odds(client))
            tasks.create_task(self._follow_starters(client))

    async def _follow_starters(self, client: Client) -> None:
        """Only a game with no line needs them. Its box score appears shortly before the tip."""
        while True:
            await asyncio.sleep(self.poll_s * STARTERS_POLLS)
            for game in list(self.games.values()):
                is_waiting = game.is_worth_polling and game.last_play is None and game.tips_within(STARTERS_S)
                if is_waiting and not (game.priced or game.details.starters):
                    with suppress(FeedError, InputError):
                        async with client.open(
                            f"{self.url}/boxscore/boxscore_{game.key}.json", {}
                        ) as response:
                            body = await read_body(response, client.timeout_s)
                        await self.receive("starters", game.key, body)

    async def _follow_odds(self, client: Client) -> None:
        poller = self.poller(client, "odds")
        while True:
            try:
                await poller.poll(f"{self.url}/odds/odds_todaysGames.json")
                await asyncio.sleep(self.poll_s * ODDS_POLLS)
            except FeedError as error:
                await poller.backoff.failed(error)

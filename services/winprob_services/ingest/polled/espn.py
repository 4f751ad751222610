"""ESPN's scoreboard and summaries. Its own probabilities go on as an outside forecaster's."""

import datetime
from collections.abc import Mapping
from typing import Any, ClassVar

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.feeds.espn import FORECASTER
from winprob.feeds.espn import documents as espn
from winprob.game.details import Details
from winprob.game.plays import Play
from winprob_services.bus.messages.inputs import AllPlays, GameInput, PutPoints
from winprob_services.ingest.polled.bounds import Faults
from winprob_services.ingest.polled.feed import Feed
from winprob_services.ingest.polled.followed import Followed
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

SLOWER = 5  # The API is unofficial, and its documents are large.
PREGAME_POLLS = 30  # Before a game its summary has only the line.


class Espn(Feed):
    NAME = "ESPN"
    ADVICE: ClassVar[Mapping[str, str]] = {
        "403": "It screens clients by User-Agent, and refuses browsers' names and some data centres. Try "
        "--espn-headers 'User-Agent: YOUR-STATION/1.0 (+https://YOUR-SITE)', or "
        "--espn-url https://site.web.api.espn.com/apis/site/v2/sports/basketball/nba, or another network."
    }

    schedule_polls = 3

    def __init__(self, sender: Sender, settings: IngestSettings) -> None:
        super().__init__(sender, settings)
        self.poll_s *= SLOWER
        self._url = settings.espn_url.rstrip("/")

    def schedule_url(self, today: datetime.date) -> str:
        return f"{self._url}/scoreboard?dates={today:%Y%m%d}"

    def game_url(self, key: str) -> str:
        return f"{self._url}/summary?event={key}"

    def read_schedule(self, document: Any, on_error: OnError) -> Mapping[str, Details]:
        return {details.game_id: details for details in espn.read_scoreboard(document, on_error)}

    async def take_game(self, key: str, document: Any) -> Play | None:
        errors = Faults()
        details, line, plays, points = espn.read_summary(document, errors.note)
        if details.game_id != key:
            raise InputError("the answer is not this game's summary")
        game = await self.enter(key, details)
        gaps = await self.reject_rows(game, errors, plays)
        if not plays:
            await self.price(game, line, late=line)
            return None
        game_id = await self.note_plays(game, plays)
        await self.price(game, line, late=line)  # Once a game is on, it is the closing line.
        messages: list[GameInput] = [AllPlays(*self.sender.stamp(game_id), plays, gaps=gaps)]
        if points:
            messages.append(PutPoints(*self.sender.stamp(game_id), FORECASTER, points, whole=not errors))
        await self.sender.send(messages)
        return plays[-1]

    def is_due(self, game: Followed) -> bool:
        return True

    def wait_s(self, game: Followed) -> float:
        slow_s = self.poll_s * PREGAME_POLLS
        return super().wait_s(game) if game.tips_within(slow_s) else slow_s

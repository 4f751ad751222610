"""One game as one polled feed has it, and whether it is still worth asking about."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from winprob.feeds.lines import Line
from winprob.game.details import Details
from winprob.game.plays import Play
from winprob.scoreboard.reading import Reading
from winprob_services.bus.connection import WallClock

CORRECTIONS_S = 4 * 3600  # The NBA has edited a play three and a half hours later.
GIVE_UP_S = 8 * 3600  # On a game with no news.


@dataclass
class Followed:
    key: str  # What the feed's URLs call it.
    details: Details
    now: WallClock
    game_id: str | None = None  # None while another feed is left to name it.
    described: Details | None = None
    unsent_line: Line | None = None  # Kept until the game has an id.
    priced: bool = False  # This feed has sent its line.
    is_dropped: bool = False  # The feed has deleted it.
    is_named: bool = False  # By the user, and so awaited for as long as it takes.
    is_answering: bool = False  # Its last poll did not fail.
    recent_ids: Sequence[str] = ()  # Of its last plays.
    last_play: Play | None = None
    points: int | None = None  # Of both sides, in its plays. Only a feed that has scores too counts them.
    last_reading: Reading | None = None  # Of the score, where that stands in for the plays.
    news_at: float = field(init=False)
    over_at: float | None = None
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None

    def __post_init__(self) -> None:
        self.news_at = self.now()

    @property
    def has_begun(self) -> bool:
        return self.last_play is not None or self.details.status in ("live", "final")

    @property
    def is_worth_polling(self) -> bool:
        now = self.now()
        if self.is_dropped or self.details.status in ("postponed", "abandoned"):
            return False
        if self.over_at is not None:
            return now - self.over_at < CORRECTIONS_S
        if self.is_named and not self.has_begun:
            return True
        return now - max(self.news_at, self.details.tip_off or 0) < GIVE_UP_S

    def tips_within(self, seconds: float) -> bool:
        return self.has_begun or self.now() + seconds >= (self.details.tip_off or float("inf"))

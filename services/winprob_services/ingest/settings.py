"""How ingest replays files and follows feeds."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Annotated

from cyclopts import Parameter, validators

from winprob.errors import InputError
from winprob.game import rules
from winprob.game.plays import MAX_PERIOD

_START_AT = re.compile(r"(Q?|OT)(\d{0,2})(?:[ ,/-]+(\d{1,2}):([0-5]\d))?", re.IGNORECASE)

Seconds = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=3600))]
Secret = Annotated[str | None, Parameter(show_default=False)]


@Parameter(name="*", group="Sources")
@dataclass(frozen=True, kw_only=True)
class IngestSettings:
    games: str | None = None
    """A table of teams, dates and spreads for the games in files."""
    speed: str = "1"
    """Replay this many times faster than real time. max is a backfill, which announces no alerts."""
    start_at: str | None = None
    """Begin a replay in mid-game, such as Q4, "Q4 5:00" or OT1."""
    record: str | None = None
    """A folder in which to keep what the feeds send. It replays as a source."""
    slates: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    """How many slates of games sim plays. No end by default, but 1 with --speed max or --exit-when-done."""
    poll_seconds: Seconds = 2.0
    """Seconds between polls of a live game. ESPN is polled a fifth as often."""
    feed_timeout: Seconds = 8.0
    """Seconds to wait for a feed's answer."""
    nba_url: str = "https://cdn.nba.com/static/json/liveData"
    """Where the NBA's liveData is."""
    espn_url: str = "https://site.api.espn.com/apis/site/v2/sports/basketball/nba"
    """Where ESPN's site API is."""
    sportradar_url: str = "https://api.sportradar.com/nba/production"
    """Where Sportradar's API is, with the access level: production or trial."""
    sportradar_key: Secret = field(default=None, repr=False)
    """The Sportradar API key. Set it as WINPROB_SPORTRADAR_KEY, which other users cannot see."""
    mqtt_password: Secret = field(default=None, repr=False)
    """The password of an mqtt:// source whose URL has only the user's name."""

    def ending(self) -> "IngestSettings":
        """For --exit-when-done, under which sim must come to an end."""
        return replace(self, slates=self.slates or 1)

    @property
    def pace(self) -> float:
        """`speed` as a number, infinite for max."""
        try:
            pace = math.inf if self.speed.lower() == "max" else float(self.speed.lower().removesuffix("x"))
        except ValueError:
            pace = 0
        if not pace > 0:
            raise InputError(f"--speed must be a number above 0, or max, not {self.speed!r}")
        return pace

    @property
    def start(self) -> tuple[int, float] | None:
        """`start_at` as a period and a clock."""
        if self.start_at is None:
            return None
        if (match := _START_AT.fullmatch(self.start_at.strip())) is not None:
            label, number, minutes, seconds = match.groups()
            period = rules.PERIODS + int(number or 1) if label.upper() == "OT" else int(number or 0)
            clock = int(minutes) * 60 + int(seconds) if minutes else rules.period_length(period)
            if 1 <= period <= MAX_PERIOD and clock <= rules.period_length(period):
                return period, clock
        raise InputError(f'--start-at must be like Q4, "Q4 5:00" or OT1, not {self.start_at!r}')

"""What a consumer can ask for. A URL's query and an output's options are read by the same rules."""

import datetime
import math
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field

from winprob.alerts.alert import Alert, AlertKind
from winprob.feeds.pushed.forecasts import SERIES_PREFIX
from winprob.game.teams import tricode
from winprob_services.bus.limits import MAX_DELAY_S
from winprob_services.gateway.forms import Form

PAGE = 2000  # More than a season.
MAX_PAGE = 5000
MAX_CHOICES = 100

_DAY_S = 86_400
_EPOCH = datetime.date(1970, 1, 1)


def _date(text: str) -> datetime.date:
    """pydantic alone would take a number for a Unix time."""
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise ValueError("a date like 2025-01-31") from None


Delay = Annotated[
    float, Field(ge=0, le=MAX_DELAY_S, description="Show things as they were this many seconds ago.")
]
Limit = Annotated[
    int, Field(ge=1, le=MAX_PAGE, description="The most to return. A Link header leads to more.")
]
After = Annotated[str, Field(description="Where the page starts, as the Link header gives it.")]
Date = Annotated[datetime.date, BeforeValidator(_date)]
Team = Annotated[str, AfterValidator(lambda name: tricode(name) or name)]
Teams = Annotated[tuple[Team, ...], Field(max_length=MAX_CHOICES, description="Codes, cities or nicknames.")]
GameIds = Annotated[tuple[str, ...], Field(max_length=MAX_CHOICES, description="Game ids.")]


class DateRange(NamedTuple):
    first: datetime.date | None
    last: datetime.date | None

    def holds(self, date: datetime.date | None) -> bool:
        if date is None:
            return not (self.first or self.last)
        return (self.first or date) <= date <= (self.last or date)

    def starts(self) -> tuple[float, float]:
        """Bounds on the `start` of its games, which is within a day of their date in any time zone."""
        earliest = ((self.first - _EPOCH).days - 1) * _DAY_S if self.first else -math.inf
        return earliest, ((self.last - _EPOCH).days + 2) * _DAY_S if self.last else math.inf


class Query(Form):
    @classmethod
    def part_of(cls, query: "Query") -> Self:
        """The fields that this class has, out of a query that has more."""
        return cls.model_construct(**{name: getattr(query, name) for name in cls.model_fields})


class Delayed(Query):
    delay: Delay = 0


class TeamFilter(Delayed):
    team: Teams = ()

    def wants_teams(self, home: str | None, away: str | None) -> bool:
        return not self.team or home in self.team or away in self.team


class GameFilter(TeamFilter):
    game: GameIds = ()

    def wants(self, game_id: str | None, home: str | None, away: str | None) -> bool:
        return (not self.game or game_id in self.game) and self.wants_teams(home, away)


class AlertFilter(GameFilter):
    kind: tuple[AlertKind, ...] = ()
    forecaster: Annotated[
        tuple[str, ...],
        Field(
            max_length=MAX_CHOICES, description="Whose alerts: names, or `all`. By default, the one on air."
        ),
    ] = ()
    min_size: Annotated[float, Field(ge=0, le=1, description="Alerts that have no size always pass.")] = 0

    def wants_alert(self, alert: Alert) -> bool:
        return (
            self._wants_forecaster(alert)
            and (not self.kind or alert.kind in self.kind)
            and (alert.size is None or alert.size >= self.min_size)
            and self.wants(alert.game_id, alert.home, alert.away)
        )

    def _wants_forecaster(self, alert: Alert) -> bool:
        if self.forecaster:
            # A stall belongs to the game, whoever forecasts it.
            return not alert.forecaster or "all" in self.forecaster or alert.forecaster in self.forecaster
        if alert.game_id and alert.game_id.startswith(SERIES_PREFIX):
            return alert.game_id in self.game  # It is not a game, so it must be asked for.
        return alert.on_air

"""What a consumer can ask for. A URL's query and an output's options are read by the same rules."""

import datetime
import math
import re
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect
from msgspec.structs import force_setattr

from winprob.alerts.alert import Alert, AlertKind
from winprob.errors import InputError
from winprob.feeds.pushed.forecasts import SERIES_PREFIX
from winprob.game.teams import tricode
from winprob_services.bus.limits import MAX_DELAY_S
from winprob_services.web.parameters import EVERYWHERE, unknown_parameter

PAGE = 2000  # More than a season.
MAX_PAGE = 5000
MAX_CHOICES = 100

_DAY_S = 86_400
_EPOCH = datetime.date(1970, 1, 1)

Delay = Annotated[
    float, Meta(ge=0, le=MAX_DELAY_S, description="Show things as they were this many seconds ago.")
]
Limit = Annotated[
    int, Meta(ge=1, le=MAX_PAGE, description="The most to return. A Link header leads to more.")
]
After = Annotated[str, Meta(description="Where the page starts, as the Link header gives it.")]
Teams = Annotated[tuple[str, ...], Meta(max_length=MAX_CHOICES, description="Codes, cities or nicknames.")]
GameIds = Annotated[tuple[str, ...], Meta(max_length=MAX_CHOICES, description="Game ids.")]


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


class Query(Struct, frozen=True, kw_only=True):
    pass


class Delayed(Query, frozen=True, kw_only=True):
    delay: Delay = 0


class TeamFilter(Delayed, frozen=True, kw_only=True):
    team: Teams = ()

    def __post_init__(self) -> None:
        force_setattr(self, "team", tuple(tricode(name) or name for name in self.team))

    def wants_teams(self, home: str | None, away: str | None) -> bool:
        return not self.team or home in self.team or away in self.team


class GameFilter(TeamFilter, frozen=True, kw_only=True):
    game: GameIds = ()

    def wants(self, game_id: str | None, home: str | None, away: str | None) -> bool:
        return (not self.game or game_id in self.game) and self.wants_teams(home, away)


class AlertFilter(GameFilter, frozen=True, kw_only=True):
    kind: tuple[AlertKind, ...] = ()
    forecaster: Annotated[
        tuple[str, ...],
        Meta(
            max_length=MAX_CHOICES, description="Whose alerts: names, or `all`. By default, the one on air."
        ),
    ] = ()
    min_size: Annotated[float, Meta(ge=0, le=1, description="Alerts that have no size always pass.")] = 0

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


Q = TypeVar("Q", bound=Struct)


def read_query(pairs: Iterable[tuple[str, str]], query_type: type[Q]) -> Q:
    """A list may be repeated or separated by commas, and an empty value counts as absent."""
    fields = parameters(query_type)
    values: dict[str, Any] = {}
    for given, text in pairs:
        name = given.lower().replace("-", "_")
        if name in EVERYWHERE:
            continue
        if name not in fields:
            raise unknown_parameter(given, fields)
        if isinstance(kind := _bare(fields[name].type), inspect.VarTupleType):
            items = (_spelled(item, name, _bare(kind.item_type)) for item in text.split(",") if item.strip())
            values.setdefault(name, []).extend(items)
        elif text.strip():
            values[name] = _spelled(text, name, kind)
    try:
        return msgspec.convert(values, query_type, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_explain(str(error), values)) from None


@cache
def parameters(query_type: type[Struct]) -> dict[str, inspect.Field]:
    info: Any = inspect.type_info(query_type)
    return {field.encode_name: field for field in info.fields}


def _bare(kind: inspect.Type) -> inspect.Type:
    """The type without its description, and without None."""
    match kind:
        case inspect.Metadata(type=inner) | inspect.UnionType(types=(inner, inspect.NoneType())):
            return _bare(inner)
    return kind


def _spelled(text: str, name: str, kind: inspect.Type) -> str:
    text = text.strip()
    if isinstance(kind, inspect.FloatType | inspect.IntType):
        return text.removeprefix("+")
    if not isinstance(kind, inspect.LiteralType):
        return text
    if (choice := text.lower().replace("-", "_")) not in kind.values:
        raise InputError(f"{name} cannot be {text[:40]!r}: choose from {', '.join(map(str, kind.values))}")
    return choice


def _explain(message: str, values: dict[str, Any]) -> str:
    if not (found := re.fullmatch(r"(.*?)(?:, got `str`)? - at `\$\.(\w+).*`", message)):
        return message
    problem = found[1].replace("Invalid RFC3339 encoded date", "Expected a date like 2025-01-31")
    problem = problem.replace(" | null", "").replace("`float`", "a number").replace("`int`", "a whole number")
    problem = problem.replace("`bool`", "true or false").replace("`array`", "a list")
    return f"{found[2]} cannot be {str(values[found[2]])[:40]!r}: {problem[0].lower()}{problem[1:]}"

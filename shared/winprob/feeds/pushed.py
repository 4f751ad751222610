"""winprob's own format, for whoever sends it plays by HTTP, by MQTT or in a file."""

import datetime
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Generic, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from winprob.errors import InputError
from winprob.feeds import json_stream
from winprob.game import rules
from winprob.game.details import Details, GameId, Origin, Pregame, SeasonType, Spread, Status, Total
from winprob.game.plays import (
    MAX_TEXT,
    Clock,
    Count,
    Foul,
    Kind,
    Name,
    Ordinal,
    Period,
    Play,
    Score,
    Side,
    Timestamp,
)
from winprob.game.teams import tricode

T = TypeVar("T")

ClockText = Annotated[str, Meta(max_length=12, examples=["11:47", "0:01.4"])]
Instant = Timestamp | Annotated[datetime.datetime, Meta(tz=True)]
Serial = Annotated[int, Meta(ge=0, le=10**18)]

_CLOCK = re.compile(r"(?:([0-9]{1,2}):(?=[0-5][0-9](?:\.|$)))?([0-9]{1,3}(?:\.[0-9]+)?)")
_CHOICES = {"kind": Kind, "team": Side, "ball": Side, "foul": Foul}
_CHOICES |= {"season_type": SeasonType, "origin": Origin, "status": Status}
_EXPECTED = {name: f"one of {', '.join(get_args(choices))}" for name, choices in _CHOICES.items()} | {
    "date": "like 2027-01-02",
    **dict.fromkeys(("time", "tip_off"), "seconds since 1970, or like 2027-01-02T19:30:00Z"),
    "game_id": "text in quotes, of letters, digits and _.:-",
    "p_home": "a fraction from 0 to 1",
}
_ONCE_A_PERIOD = ("period_start", "period_end", "game_end")
_LAST_MINUTE_S = 60


class Message(Struct, forbid_unknown_fields=True, gc=False):
    """A play, a game's details, or both. Sending a `play_id` again corrects that play."""

    game_id: GameId
    play_id: Name | Serial | None = None
    period: Period | None = None
    clock: Clock | ClockText | None = None
    kind: Kind = "score"
    team: Side | None = None
    points: Count = 0
    value: Count = 0
    foul: Foul | None = None
    attempt: Count = 0
    attempts: Count = 0
    home_score: Score | None = None
    away_score: Score | None = None
    ball: Side | None = None
    player: Name | None = None
    text: Annotated[str, Meta(max_length=MAX_TEXT)] = ""
    time: Instant | None = None
    sequence: Ordinal | None = None
    revision: Ordinal | None = None
    stolen: bool = False
    deleted: bool = False

    league: Name = rules.LEAGUE
    home: Name | None = None
    away: Name | None = None
    date: datetime.date | None = None
    tip_off: Instant | None = None
    home_spread: Spread | None = None
    p_pregame: Pregame | None = None
    total: Total | None = None
    season_type: SeasonType | None = None
    origin: Origin | None = None
    status: Status | None = None


class Deletion(Struct, gc=False):
    play_id: str
    revision: float | None


@dataclass
class Changes:
    """What some messages say of one game, in the order that they say it."""

    details: Details
    described: bool = False
    steps: list[list[Play] | Deletion] = field(default_factory=list)

    def put(self, play: Play) -> None:
        if self.steps and isinstance(plays := self.steps[-1], list):
            plays.append(play)
        else:
            self.steps.append([play])


class Batch(Generic[T]):
    """Decodes one object, an array of them, or one on each line. A number may be in quotes."""

    def __init__(self, item: type[T]) -> None:
        self._array = msgspec.json.Decoder(list[item], strict=False).decode  # type: ignore[valid-type]
        self._lines = msgspec.json.Decoder(item, strict=False).decode_lines

    def __call__(self, body: bytes) -> list[T]:
        try:
            text = body.decode("utf-8-sig").lstrip()
            items = self._array(text) if text.startswith("[") else self._lines(text)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(explained(error, body)) from None
        if not text:
            raise InputError("the message is empty")
        return items


decode_messages = Batch(Message)


def explained(error: Exception, body: bytes) -> str:
    """The decoder's message, with what it leaves unsaid."""
    message = json_stream.explained(error, body)
    name = message.rpartition(".")[2].removesuffix("`")
    return message + (f"; `{name}` is {_EXPECTED[name]}" if name in _EXPECTED else "")


def changes_of(messages: Iterable[Message]) -> list[Changes]:
    """Raises InputError if any message is impossible."""
    games: dict[str, Changes] = {}
    for number, message in enumerate(messages):
        if (game := games.get(message.game_id)) is None:
            game = games[message.game_id] = Changes(Details(message.game_id))
        try:
            add(game, message)
        except ValueError as error:
            raise InputError(f"{error} - at `$[{number}]`") from None
    return list(games.values())


def add(game: Changes, message: Message) -> None:
    """Raises ValueError for an impossible message."""
    if message.league.lower() != rules.LEAGUE:
        raise ValueError(f"this is a game of {message.league}, and only NBA games are scored")
    if details := _details(message):
        game.details, game.described = msgspec.structs.replace(game.details, **details), True
        if game.details.home and game.details.home == game.details.away:
            raise ValueError(f"{game.details.home} is both `home` and `away`")
    if message.deleted:
        if message.play_id is None:
            raise ValueError("a deletion needs the `play_id`")
        game.steps.append(Deletion(str(message.play_id), message.revision))
    elif message.period is not None and message.clock is not None:
        game.put(play := _play(message, message.period, seconds_left(message.period, message.clock)))
        if message.status == "final" and play.kind != "game_end":  # Only a play can end a game.
            game.put(
                Play(f"{play.period}:game_end", play.period, play.clock, "game_end", sequence=play.sequence)
            )
    elif message.status == "final":
        raise ValueError("a final needs the last `period` and `clock`, and the score")
    elif not details or msgspec.structs.astuple(message)[_PLAY_FIELDS] != _NO_PLAY:
        raise ValueError("a play needs `period` and `clock`")


_FIRST_DETAIL = Message.__struct_fields__.index("league") + 1
_PLAY_FIELDS = slice(1, _FIRST_DETAIL - 1)
_NO_PLAY = msgspec.structs.astuple(Message(""))[_PLAY_FIELDS]
_DETAILS = Message.__struct_fields__[_FIRST_DETAIL:]
_NO_DETAILS = (None,) * len(_DETAILS)


def _details(message: Message) -> dict[str, object]:
    if (values := msgspec.structs.astuple(message)[_FIRST_DETAIL:]) == _NO_DETAILS:
        return {}
    details = dict(zip(_DETAILS, values, strict=True))
    details["home"] = tricode(message.home) or message.home
    details["away"] = tricode(message.away) or message.away
    details["tip_off"] = _timestamp(message.tip_off)
    return {name: value for name, value in details.items() if value is not None}


def _play(message: Message, period: int, clock: float) -> Play:
    _check_play(message)
    play_id, revision = message.play_id, message.revision
    if play_id is None and message.kind == "score":
        # A scoreboard can report ten times a second, so readings this close replace one another.
        step = 1 if clock <= _LAST_MINUTE_S else 2
        play_id = f"{period}:{math.ceil(clock / step) * step}"
        revision = rules.elapsed(period, clock) if revision is None else revision
    elif play_id is None:
        play_id = f"{period}:{message.kind}"
    return Play(
        str(play_id),
        period,
        clock,
        message.kind,
        message.team,
        message.points,
        message.value,
        message.foul,
        message.attempt,
        message.attempts,
        message.home_score,
        message.away_score,
        message.ball,
        message.player,
        message.text,
        _timestamp(message.time),
        message.sequence,
        revision,
        message.stolen,
    )


def _check_play(message: Message) -> None:
    kind = message.kind
    if kind == "score":
        if message.home_score is None or message.away_score is None:
            raise ValueError("a play needs its `kind`, or else both `home_score` and `away_score`")
    elif message.play_id is None and kind not in _ONCE_A_PERIOD:
        raise ValueError(f"a {kind} needs a `play_id`")
    if message.team is None and kind in ("shot", "free_throw", "turnover", "steal"):
        raise ValueError(f"a {kind} needs its `team`")
    if message.points not in {"shot": (0, 2, 3), "free_throw": (0, 1)}.get(kind, (0,)):
        raise ValueError(f"a play of kind {kind} cannot have `points` of {message.points}")
    if message.attempt > message.attempts > 0:
        raise ValueError(f"there is no free throw {message.attempt} of {message.attempts}")


def seconds_left(period: int, clock: float | str) -> float:
    if isinstance(clock, str):
        if (match := _CLOCK.fullmatch(clock.strip())) is None:
            raise ValueError(f"`clock` must be seconds or M:SS, not {clock!r}")
        clock = round(int(match[1] or 0) * 60 + float(match[2]), 3)
    if clock > rules.period_length(period):
        raise ValueError(f"period {period} has no `clock` of {clock:g} seconds")
    return clock


def _timestamp(instant: float | datetime.datetime | None) -> float | None:
    if not isinstance(instant, datetime.datetime):
        return instant
    if not 1970 < instant.year < 2200:
        raise ValueError(f"no game is played in the year {instant.year}")
    return instant.timestamp()

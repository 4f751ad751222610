"""What the providers' schedules and games have in common."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import msgspec

from winprob.errors import InputError
from winprob.feeds import nba
from winprob.feeds.documents import OnError, shaped
from winprob.game.details import Details, SeasonType, Status
from winprob.game.teams import find_team

T = TypeVar("T")
Read = TypeVar("Read")

_DEEPEST = 8


def stated(value: object, shape: type[T]) -> T:
    """As `shaped`, with a null taken for a field left out, so that one cannot stop a live game."""
    try:
        return shaped(value, shape)
    except InputError:
        return shaped(_without_nulls(value, _DEEPEST), shape)


def _without_nulls(value: object, depth: int) -> object:
    if depth and isinstance(value, dict):
        return {key: _without_nulls(each, depth - 1) for key, each in value.items() if each is not None}
    if depth and isinstance(value, list):
        return [_without_nulls(each, depth - 1) for each in value if each is not None]
    return value


def listing(
    game_id: str, home: str, away: str, tip_off: str | None, season_type: SeasonType | None, status: Status
) -> Details:
    """A game's details, within their bounds."""
    time = nba.timestamp(tip_off)
    date = nba.league_date(time) if time else None
    details = Details(game_id, home, away, date, time, season_type=season_type, status=status)
    return shaped(msgspec.structs.asdict(details), Details)


def has_an_nba_team(details: Details) -> bool:
    """All-Star games have none, and rules of their own."""
    return bool(find_team(details.home) or find_team(details.away))


def called_off(words: str) -> Status | None:
    if re.search("ppd|postponed", words, re.IGNORECASE):
        return "postponed"
    return "abandoned" if re.search("cancel|suspended|forfeit|unnecessary", words, re.IGNORECASE) else None


def each_entry(
    entries: list[object], shape: type[T], read: Callable[[T], Read], on_error: OnError
) -> Iterator[Read]:
    """A schedule's games. One that cannot be read goes to `on_error`, and spares the others."""
    for number, entry in enumerate(entries, 1):
        try:
            yield read(stated(entry, shape))
        except InputError as error:
            on_error(InputError(f"entry {number} of the schedule: {error}"))

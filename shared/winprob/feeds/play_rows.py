"""From a document's rows to plays, so that a bad row costs only itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from winprob.errors import InputError
from winprob.feeds.documents import OnError, shaped, stated
from winprob.game.clock import clock_seconds
from winprob.game.lists.gaps import UnreadableRow
from winprob.game.plays import MAX_NAME, MAX_PLAYS, NO_EFFECT, Kind, Play, Side
from winprob.game.rules import Rules


class FeedRow(msgspec.Struct, gc=False):
    """A feed's own shape of a play, in which `id` has the feed's name and type."""

    id: Any


R = TypeVar("R", bound=FeedRow)


class BadRow(InputError):
    def __init__(self, message: str, gap: UnreadableRow) -> None:
        super().__init__(message)
        self.gap = gap


def gaps_of(errors: Iterable[InputError]) -> list[UnreadableRow]:
    return [error.gap for error in errors if isinstance(error, BadRow)]


def typed_rows(entries: Sequence[Any], shape: type[R]) -> list[R | BadRow]:
    if len(entries) > MAX_PLAYS:
        raise InputError(f"{len(entries):,} plays are more than the {MAX_PLAYS:,} that a game may have")
    with suppress(InputError):  # All at once is faster.
        return shaped(entries, list[shape])  # type: ignore[valid-type]
    return [_typed(place, entry, shape) for place, entry in enumerate(entries)]


def _typed(place: int, entry: Any, shape: type[R]) -> R | BadRow:
    try:
        return stated(entry, shape)
    except InputError as error:
        return BadRow(str(error), UnreadableRow(place, _id_of(entry, shape)))


def _id_of(entry: Any, shape: type[FeedRow]) -> str | None:
    field = msgspec.structs.fields(shape)[0]
    try:
        return str(shaped(entry[field.encode_name], field.type))[:MAX_NAME]
    except (InputError, LookupError, TypeError):
        return None


def plays_of(
    rows: Sequence[R | BadRow], translate: Callable[[R], dict[str, Any]], name: str, on_error: OnError
) -> list[Play]:
    """A play within bounds from each row, numbered in this order unless `translate` numbers it.

    A bad row goes to `on_error` in its turn, as a `BadRow` that begins with `name` and the row's id.
    """
    plays: dict[str, Play] = {}
    for place, row in enumerate(rows):
        if not isinstance(row, BadRow):
            play_id = str(row.id)
            sequence = plays[play_id].sequence if play_id in plays else len(plays)
            try:
                fields = {"play_id": play_id, "sequence": sequence, **translate(row)}
                plays[play_id] = shaped(fields, Play)
                continue
            except InputError as error:
                reason, gap = str(error), UnreadableRow(place, play_id[:MAX_NAME])
        else:
            reason, gap = str(row), row.gap
        on_error(BadRow(f"{name} {gap.play_id or f'in row {place + 1}'}: {reason}", gap))
    return list(plays.values())


def side_of(team: object, sides: Mapping[Any, Side], kind: Kind) -> Side | None:
    """The side of the team that a row names. A third team is an error, if the play matters."""
    if team and sides and team not in sides and kind not in NO_EFFECT:
        raise InputError(f"its team is {str(team)[:40]}, which is neither the home nor the away side")
    return sides.get(team)


def clock_in(period: int, written: str, rules: Rules) -> float:
    """The seconds on a row's clock, which the league's period must have room for."""
    if (clock := clock_seconds(written)) > rules.period_length(period):
        raise InputError(f"period {period} has no clock of {clock:g} seconds")
    return clock

"""Checks that every reader of a JSON document makes."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec

from winprob.errors import InputError
from winprob.game.details import Details
from winprob.game.plays import MAX_PLAYS, Play

T = TypeVar("T")
OnError = Callable[[InputError], None]

_NOT_SPACE = re.compile(r"\S")


def json_values(content: bytes, name: str) -> Iterator[Any]:
    """The one JSON value of a file, or each of several. NaN, which pandas writes, is null."""
    try:
        whole = msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass  # The standard decoder is slower, but it takes several values and names a fault's line.
    else:
        yield whole
        return
    decoder, end = json.JSONDecoder(parse_constant=lambda name: None), 0
    try:
        text = content.decode()
        while start := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            msgspec.json.encode(value)  # Refuses half of a surrogate pair.
            yield value
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: the JSON is broken or cut short ({error.msg})"
        ) from error
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}: the JSON is nested too deeply or has too long a number") from error


def shaped(value: object, shape: type[T]) -> T:
    """`value` as the typed `shape`, or an error that gives the path to what does not fit."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


def translate_all(
    rows: list[T], translate: Callable[[T], dict[str, Any]], place: Callable[[T], str]
) -> list[Play]:
    """A play within bounds from each of a feed's rows, numbered in this order."""
    if len(rows) > MAX_PLAYS:
        raise InputError(f"{len(rows):,} plays are more than the {MAX_PLAYS:,} that a game may have")
    plays: dict[str, Play] = {}
    for row in rows:
        try:
            fields = translate(row)
            repeated = plays.get(fields["play_id"])
            fields["sequence"] = repeated.sequence if repeated else len(plays)
            plays[fields["play_id"]] = msgspec.convert(fields, Play)
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"{place(row)}: {error}") from error
    return list(plays.values())


def with_known(read: Details, known: Details | None) -> Details:
    """What a feed says of a game, under what was already known of it."""
    if (
        known
        and read.home != read.away
        and ((read.home and read.home == known.away) or (read.away and read.away == known.home))
    ):
        raise InputError(
            f"game {read.game_id} is {read.away} at {read.home} in its plays but is listed as "
            f"{known.away} at {known.home}; swap the listed teams and the sign of the spread"
        )
    stated = msgspec.structs.asdict(known) if known else {}
    fields = msgspec.structs.asdict(read) | {
        name: value for name, value in stated.items() if value is not None
    }
    return shaped(fields, Details)

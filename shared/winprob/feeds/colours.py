"""How a team's colour is written, by a feed, a stylesheet or a person."""

import re

import webcolors

from winprob.errors import InputError

_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{3}|[0-9a-f]{6})")
_RGB = re.compile(r"(?:rgb)?\(?\s*([0-9]{1,3})[ ,]+([0-9]{1,3})[ ,]+([0-9]{1,3})\s*\)?")


def colour_of(written: str) -> str | None:
    """The "#rrggbb" of #00205B, 00205b, #025, rgb(0, 32, 91) or a CSS name. None for a blank.

    Anything else raises `InputError`.
    """
    if not (text := written.strip().lower()):
        return None
    if digits := _HEX.fullmatch(text):
        return str(webcolors.normalize_hex(f"#{digits[1]}"))
    if (parts := _RGB.fullmatch(text)) and max(levels := [int(part) for part in parts.groups()]) <= 255:
        return f"#{bytes(levels).hex()}"
    try:
        return str(webcolors.name_to_hex(text.replace(" ", "")))
    except ValueError:
        raise InputError(f"{written[:30]!r} is no colour: write it like #00205b, or navy") from None

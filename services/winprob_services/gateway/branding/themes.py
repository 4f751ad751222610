"""The themes in Redis. Each is a hash with a field for each part, so two people's edits do not collide."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from hashlib import sha256
from itertools import chain
from typing import Literal

from msgspec import Struct, convert

from winprob.errors import InputError
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus, Script
from winprob_services.web.refusals import RETRY_SOON, Refusal

DEFAULT_THEME = "default"
MAX_THEMES = 50

Font = Literal["sans", "condensed", "uploaded"]
Part = Literal["logo", "sponsor", "font"]

_NAME = re.compile(r"[^\W_][\w-]{0,39}")

_EDIT = Script("""#!lua
local names, theme = unpack(KEYS)
local name, most, default = ARGV[1], tonumber(ARGV[2]), ARGV[3]
redis.call('SADD', names, default)
if redis.call('SISMEMBER', names, name) == 0 and redis.call('SCARD', names) >= most then return 0 end
redis.call('SADD', names, name)
redis.call('HSET', theme, 'name', name, unpack(ARGV, 4))
return 1
""")
_REMOVE = Script("""#!lua flags=allow-oom
redis.call('SREM', KEYS[1], ARGV[1])
redis.call('DEL', KEYS[2])
""")


class Theme(Struct, frozen=True):
    """What is empty keeps the plain look. A digest stands for an uploaded file."""

    name: str
    title: str = ""
    background: str = ""
    text: str = ""
    accent: str = ""
    font: Literal[Font, ""] = ""
    logo_digest: str = ""
    sponsor_digest: str = ""
    font_digest: str = ""


def theme_name(written: str) -> str:
    """As it stands in an address.

    Example:
        >>> theme_name(" Friday Night")
        'friday-night'
    """
    if not _NAME.fullmatch(name := "-".join(written.lower().split())):
        raise InputError(f"a theme's name is up to 40 letters, digits and hyphens, not {written[:50]!r}")
    return name


async def theme_names(bus: Bus) -> list[str]:
    """The default theme always exists, and comes first."""
    stored = set(map(bytes.decode, await bus.redis.smembers(keys.THEMES)))
    return [DEFAULT_THEME, *sorted(stored - {DEFAULT_THEME})]


async def read_theme(bus: Bus, name: str) -> Theme | None:
    values = await bus.redis.hmget(keys.theme(name), Theme.__struct_fields__)
    fields = {
        field: value.decode() for field, value in zip(Theme.__struct_fields__, values, strict=True) if value
    }
    return convert(fields, Theme) if fields else Theme(name) if name == DEFAULT_THEME else None


async def find_theme(bus: Bus, written: str) -> Theme:
    if theme := await read_theme(bus, name := theme_name(written)):
        return theme
    names = await theme_names(bus)
    likely = get_close_matches(name, names, n=1)
    hint = f"did you mean {likely[0]}?" if likely else f"the themes are {', '.join(names)}"
    raise Refusal(404, f"no theme {name!r}: {hint}")


async def edit_theme(bus: Bus, name: str, fields: Mapping[str, str | bytes]) -> None:
    """Make the theme if there is none."""
    written = [keys.THEMES, keys.theme(name)]
    if not await _EDIT(bus, written, name, MAX_THEMES, DEFAULT_THEME, *chain(*fields.items())):
        raise Refusal(409, f"there are already {MAX_THEMES} themes, which is the limit: remove one first")


async def remove_theme(bus: Bus, name: str) -> None:
    await _REMOVE(bus, [keys.THEMES, keys.theme(name)], name)


async def read_file(bus: Bus, theme: Theme, part: Part) -> bytes:
    file, digest = await bus.redis.hmget(keys.theme(theme.name), [f"{part}_file", f"{part}_digest"])
    if not (file and digest) or digest.decode() != getattr(theme, f"{part}_digest"):
        raise Refusal(503, f"the theme's {part} has just changed", RETRY_SOON)
    return file


def file_fields(part: Part, file: bytes) -> dict[str, str | bytes]:
    """The edit that sets a file, or removes it if it is empty."""
    return {f"{part}_file": file, f"{part}_digest": file and sha256(file).hexdigest()[:16]}

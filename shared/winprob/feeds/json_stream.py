"""JSON as feeds and files have it: one document, or many one after another."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from winprob.errors import InputError

MAX_OBJECT_BYTES = 2**20

_SEPARATE = msgspec.json.Decoder(msgspec.Raw).decode_lines
_FAULTS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_NOT_A_NUMBER = re.compile(rb"[:,\[]\s*-?(NaN|Infinity)")
_SCAN = json.JSONDecoder().raw_decode  # Unlike msgspec, it says where an object ends.
_NEXT_OBJECT = re.compile(r'(?<=[}\n])[ \t\r]*+\{\s*"')
_OBJECT_OR_OTHER_LINE = re.compile(r"\{|^[\[\], \t]*+[^{\n]+$", re.MULTILINE)
# An object that is written over many lines is indented, so such a line begins another, after any label.
_BEFORE_OBJECT_LINE = re.compile(rb'\n(?=(?:\w[^{"\n]*+)?\{")')


def _end(text: str, start: int) -> int | None:
    """Where the object at `start` ends, if it has. A broken one ends where the next begins."""
    try:
        return _SCAN(text, start)[1]
    except (ValueError, RecursionError) as error:
        following = _NEXT_OBJECT.search(text, getattr(error, "pos", start + 1))
        return following.start() if following else None


class Splitter:
    """Finds the objects of a stream, however lines and chunks fall. What lies between them is skipped."""

    def __init__(self) -> None:
        self._unread = ""

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        """The objects that `chunk` completes."""
        text, end = self._unread + chunk.decode("latin-1"), 0  # One character a byte, so any cut is safe.
        while (start := text.find("{", end)) >= 0 and (end := _end(text, start) or 0):
            yield text[start:end].encode("latin-1")
        self._unread = text[start:] if start >= 0 else ""
        if len(self._unread) > MAX_OBJECT_BYTES:
            raise InputError(f"a JSON object is broken, or longer than {MAX_OBJECT_BYTES:,} bytes")


def objects_by_line(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each object of a file, with the line that it begins on. A broken one is given as far as it goes."""
    line = 0
    for part in _BEFORE_OBJECT_LINE.split(b"\n".join(content.splitlines())):
        text, line, start, end = part.decode("latin-1"), line + 1, 0, 0
        while found := _OBJECT_OR_OTHER_LINE.search(text, end):
            line, start = line + text.count("\n", start, found.start()), found.start()
            end = (_end(text, start) or len(text)) if found[0] == "{" else found.end()
            yield line, part[start:end]
        line += text.count("\n", start)


def decode(body: bytes | msgspec.Raw) -> Any:
    try:
        return msgspec.json.decode(body)
    except _FAULTS as error:
        raise InputError(explained(error, bytes(body))) from None


def documents(content: bytes, name: str) -> Iterator[Any]:
    """Each document of a file in turn. Those on the lines above a fault are still given."""
    try:
        yield from map(decode, _SEPARATE(content))
    except _FAULTS as error:
        offset = re.search(r"\(byte (\d+)\)", str(error))
        lines = content[: int(offset[1]) + 1 if offset else None].splitlines()
        with suppress(*_FAULTS):
            yield from map(decode, _SEPARATE(b"\n".join(lines[:-1])))
        raise InputError(f"{name}, line {len(lines)}: {explained(error, content)}") from None


def explained(error: Exception, body: bytes) -> str:
    """What a decoder's error means."""
    if isinstance(error, UnicodeDecodeError) or "Invalid UTF-8" in str(error):
        return "the JSON is not UTF-8 text"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    if isinstance(error, msgspec.ValidationError) or not isinstance(error, msgspec.DecodeError):
        return str(error)[:300]
    hint = "; NaN and Infinity are not numbers" if _NOT_A_NUMBER.search(body) else ""
    return f"the JSON is broken or cut short ({error}){hint}"

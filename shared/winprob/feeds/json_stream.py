"""JSON as feeds and files have it: one document, or many one after another."""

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
_TOKEN = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"|[{}"]')


class Splitter:
    """Finds where each object ends, however lines and chunks fall. What lies between objects is skipped."""

    def __init__(self) -> None:
        self.unfinished = b""
        self._scanned = self._depth = 0

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        """The objects that `chunk` completes."""
        buffer, start = self.unfinished + chunk, 0
        scanned = len(buffer)
        for token in _TOKEN.finditer(buffer, self._scanned):
            if (mark := token[0]) == b"{":
                start = start if self._depth else token.start()
                self._depth += 1
            elif mark == b"}" and self._depth:
                self._depth -= 1
                if not self._depth:
                    yield buffer[start : token.end()]
            elif mark == b'"' and self._depth:  # A string that has not ended yet.
                scanned = token.start()
                break
        self.unfinished, self._scanned = (buffer[start:], scanned - start) if self._depth else (b"", 0)
        if len(self.unfinished) > MAX_OBJECT_BYTES:
            raise InputError(f"a JSON object is broken, or longer than {MAX_OBJECT_BYTES:,} bytes")


def objects_by_line(content: bytes) -> Iterator[tuple[int, bytes]]:
    """Each object of a file, with the line that it begins on. A broken one is given as far as it goes."""
    splitter, began = Splitter(), 0
    for number, line in enumerate(content.splitlines(keepends=True), 1):
        # An object that is written over many lines is indented, so this line begins another.
        if splitter.unfinished and line.startswith(b'{"'):
            yield began, splitter.unfinished
            splitter = Splitter()
        began = began if splitter.unfinished else number
        if not splitter.unfinished and b"{" not in line and line.strip(b"[], \t\r\n"):
            yield number, line
        for found in splitter.feed(line):
            yield began, found
            began = number
    if splitter.unfinished:
        yield began, splitter.unfinished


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

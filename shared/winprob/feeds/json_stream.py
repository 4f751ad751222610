"""JSON objects one after another, as a stream delivers them or a capture holds them."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from winprob.errors import InputError

MAX_OBJECT_BYTES = 2**20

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


def decode(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"the JSON is broken or cut short ({error})") from None

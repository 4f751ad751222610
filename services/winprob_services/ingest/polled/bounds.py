"""What a polled document may cost beyond its bytes: 16 MiB of `{},` is five million entries."""

from typing import Any

from winprob.errors import InputError
from winprob.feeds.json_stream import decode

MAX_VALUES = 500_000  # A whole game from Sportradar has 63,000.
MAX_FAULTS = 5000


def decode_document(body: bytes) -> Any:
    # Every value but the first follows one of these. Those inside a text count too.
    if sum(map(body.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise InputError(f"the document has too many values: the limit is {MAX_VALUES:,}")
    return decode(body)


class Faults(list[InputError]):
    """The bad entries of one document."""

    def note(self, error: InputError) -> None:
        if len(self) >= MAX_FAULTS:
            raise InputError(f"too many bad entries: the limit is {MAX_FAULTS:,}; the first: {self[0]}")
        self.append(error)

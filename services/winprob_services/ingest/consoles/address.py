"""Where daktronics:ADDRESS says that a console is."""

import re
from typing import NamedTuple

from winprob.errors import InputError

_PORT = re.compile(r"/[^/\0][^\0]*|COM[0-9]+", re.IGNORECASE)
_NETWORK = re.compile(r"(?:([\w-]{1,63}(?:\.[\w-]{1,63})*)|\[([0-9a-f:.]+)\]):([0-9]{1,5})", re.ASCII | re.I)


class Address(NamedTuple):
    text: str
    host: str | None = None  # None for a serial port.
    port: int = 0

    @classmethod
    def of(cls, source: str) -> "Address":
        """Raises InputError."""
        text = source.partition(":")[2].strip()
        if _PORT.fullmatch(text):
            return cls(text)
        if (parts := _NETWORK.fullmatch(text)) and 0 < int(parts[3]) < 2**16:
            return cls(text, parts[1] or parts[2], int(parts[3]))
        raise InputError(
            f"{source}: give the console's serial port, such as daktronics:/dev/ttyUSB0, "
            "or the HOST:PORT of its serial-to-network box, such as daktronics:192.168.1.50:4001"
        )

"""The connection to a console. winprob only listens, and writes nothing to it."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import serialx

from winprob.feeds.daktronics.packets import BAUD
from winprob_services.ingest.consoles.address import Address

LINK_ERRORS = (OSError, serialx.SerialException)
CONNECT_S = 5

# A console can be silent all through half-time, so only probes tell that its box has lost power.
_IDLE = getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE")  # noqa: B009
_PROBES = {_IDLE: 3, socket.TCP_KEEPINTVL: 2, socket.TCP_KEEPCNT: 3}


@asynccontextmanager
async def opened(address: Address) -> AsyncIterator[asyncio.StreamReader]:
    """Raises LINK_ERRORS, as reading does."""
    async with asyncio.timeout(CONNECT_S):
        reader, writer = await (
            asyncio.open_connection(address.host, address.port)
            if address.host
            else serialx.open_serial_connection(url=address.text, baudrate=BAUD)
        )
    with closing(writer):
        if address.host:
            connection = writer.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _PROBES.items():
                connection.setsockopt(socket.IPPROTO_TCP, option, value)
        yield reader


def explained(address: Address, error: Exception) -> str:
    code = getattr(error, "errno", None) or 0
    cause = os.strerror(code) if code > 0 else getattr(error, "strerror", None) or str(error) or "no answer"
    if address.host:
        advice = "Check the box's power, cable and address, and that no other program is connected to it."
    elif not address.text.startswith("/"):
        advice = f"{address.text} is Windows' name for the port. Give its name here, such as /dev/ttyUSB0."
    elif code == errno.EACCES:
        advice = "Add winprob's user to the port's group, which is usually dialout."
    else:
        advice = "Check the cable and the port's name, and that no other program has it open."
    return f"Not connected ({cause}). {advice}"

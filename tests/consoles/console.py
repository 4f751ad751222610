"""A made-up All Sport 5000, and the two ways to plug it in: a box on loopback, and a pseudo-terminal."""

import os
import socket
import tty
from contextlib import suppress

from tests.stack import PATIENCE_S, free_port

# Each field's item number and length, as Daktronics lists them.
FIELDS = {
    "home": (48, 20),
    "away": (68, 20),
    "home_score": (108, 4),
    "away_score": (112, 4),
    "home_timeouts": (122, 2),
    "away_timeouts": (130, 2),
    "period": (142, 2),
    "period_text": (144, 4),
    "shot_clock": (201, 8),
    "home_ball": (210, 1),
    "away_ball": (216, 1),
    "home_fouls": (236, 2),
    "away_fouls": (238, 2),
}
RECORD_LENGTH = 600


def packet(offset, text, kind="004210"):
    body = f"00000000\x01{kind}{offset:04}\x02{text}\x04".encode("latin-1")
    return b"\x16" + body + f"{sum(body) & 0xFF:02X}".encode() + b"\x17"


def clock_fields(seconds):
    whole = f"{int(seconds // 60):2}:{int(seconds % 60):02}"
    return (f"{whole}{whole}   ") if seconds >= 60 else f"{seconds:4.1f} {whole}.{round(seconds * 10) % 10} "


class Console:
    """Each method returns what the console then sends."""

    def __init__(self, **fields):
        self._record = " " * RECORD_LENGTH
        self.reset(**fields)

    def reset(self, clock=720, **fields):
        new = {"home": "HOME", "away": "GUEST", "period": 1, "home_score": 0, "away_score": 0}
        return self.set(clock, **new | fields)

    def set(self, clock=None, *, running=False, timeout=None, **fields):
        """Only what changes is sent."""
        sent = b""
        if "ball" in fields:
            ball = fields.pop("ball")
            fields |= {"home_ball": "<" * (ball == "home"), "away_ball": ">" * (ball == "away")}
        if clock is not None:
            flags = f"{' z'[clock == 0]}{'s '[running and clock > 0]}   "
            sent += self._write(0, clock_fields(clock) + clock_fields(timeout or clock) + flags)
        for name, value in fields.items():
            item, length = FIELDS[name]
            sent += self._write(item - 1, f"{value:{length}}")  # Numbers to the right, text to the left.
        return sent

    def run(self, start, stop, step=1, **fields):
        """The clock runs down, and then the fields change."""
        ticks = (round(start - step * count, 1) for count in range(round((start - stop) / step) + 1))
        return b"".join(self.set(clock, running=True) for clock in ticks) + self.set(**fields)

    def stop(self):
        self._write(27, "s")
        return b"".join(packet(at, self._record[at : at + 200]) for at in range(0, RECORD_LENGTH, 200))

    def _write(self, offset, text):
        before = self._record
        self._record = before[:offset] + text + before[offset + len(text) :]
        return packet(offset, text) if self._record != before else b""


class Box:
    """A serial-to-network box. Its methods block, so a test with an event loop calls them in a thread."""

    def __init__(self):
        self._port = free_port()
        self.address = f"127.0.0.1:{self._port}"
        self._server = self._client = None
        self.plug()

    def plug(self):
        self._server = socket.create_server(("127.0.0.1", self._port))
        self._server.settimeout(PATIENCE_S)

    def send(self, data):
        self._client = self._client or self._server.accept()[0]
        self._client.sendall(data)

    def unplug(self):
        for end in filter(None, (self._server, self._client)):
            end.close()
        self._client = None


class Cable:
    """A USB serial adapter, whose device comes and goes under one name."""

    def __init__(self, path):
        self._path, self.address, self._ends = path, str(path), ()
        self.plug()

    def plug(self):
        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self._path.symlink_to(os.ttyname(self._ends[1]))

    def send(self, data):
        while data:
            data = data[os.write(self._ends[0], data) :]

    def unplug(self):
        with suppress(FileNotFoundError):
            self._path.unlink()
        for end in self._ends:
            os.close(end)
        self._ends = ()

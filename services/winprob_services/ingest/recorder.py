"""Keeping what was received: each document as it arrived, gzipped, in a folder for each day."""

import asyncio
import gzip
import logging
import time
from pathlib import Path
from typing import NamedTuple

from winprob.feeds.documents import RECORDED

log = logging.getLogger(__name__)


class Received(NamedTuple):
    """A document's file name says all this."""

    at: float
    source: str
    rank: int
    kind: str
    key: str
    path: Path

    @classmethod
    def of(cls, path: Path) -> "Received":
        at, source, rank, kind, key = path.name.removesuffix(RECORDED).split("_", 4)
        return cls(float(at), source, int(rank), kind, key, path)


def is_recording(path: Path) -> bool:
    return path.name.endswith(RECORDED) or any(path.rglob(f"*{RECORDED}"))


class Recorder:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._last = 0.0
        self._failing = False

    async def keep(self, now: float, source: str, rank: int, kind: str, key: str, body: bytes) -> None:
        """A full disk costs the recording, never the broadcast."""
        self._last = at = max(now, self._last + 2e-6)
        day = time.strftime("%Y-%m-%d", time.gmtime(at))
        path = self._folder / day / f"{at:.6f}_{source}_{rank}_{kind}_{key}{RECORDED}"
        try:
            await asyncio.to_thread(_write, path, body)
        except OSError as error:
            if not self._failing:
                log.warning("cannot record to %s: %s", self._folder, error.strerror)
            self._failing = True
        else:
            self._failing = False


def _write(path: Path, body: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.stem}")
    unfinished.write_bytes(gzip.compress(body, compresslevel=3))
    unfinished.rename(path)

"""Why the data folder's Valkey has ended, from its last words, and what to do about it."""

import asyncio
import re
import shlex
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from winprob.errors import InputError
from winprob_services.cli.supervisor import folder

_STOPPED = (0, -signal.SIGTERM, -signal.SIGKILL)
_NO_ROOM = re.compile("No space left|Disk quota exceeded|Short write while writing")
_UNREADABLE = re.compile("append only file|AOF|RDB")
_REMIND_S = 30


class Postmortem:
    """Valkey's log passes through here, since on a full disk it could not write the cause to a file."""

    def __init__(self, server: Path, data_dir: Path, say: Callable[[str], None]) -> None:
        self._server = server
        self._data_dir = data_dir
        self._log = data_dir / "valkey.log"
        self._say = say
        self._warnings: deque[str] = deque(maxlen=50)
        self._was_ready = False

    def hear(self, line: bytes) -> None:
        with suppress(OSError), self._log.open("ab") as log:
            log.write(line)
        if b"ready to accept connections" in line.lower():
            self._was_ready = True
        elif warning := line.partition(b" # ")[2].strip():
            self._warnings.append(warning.decode(errors="replace"))

    async def examine(self, status: int) -> None:
        """Return when Valkey is worth starting again. Raises InputError if it never will be."""
        warnings, was_ready = list(self._warnings), self._was_ready
        self._warnings.clear()
        self._was_ready = False
        if status in _STOPPED:
            return
        if any(map(_NO_ROOM.search, warnings[-3:])):
            await self._wait_for_room()
        elif not was_ready:
            raise InputError(self._why_it_cannot_start(warnings))

    async def _wait_for_room(self) -> None:
        waited_s = 0
        while not (waited_s and folder.has_room(self._data_dir)):
            if waited_s % _REMIND_S == 0:
                self._say(
                    f"the disk that holds {self._data_dir} is full, so no play can be taken: free some space "
                    "there, but not in that folder, and winprob goes on by itself"
                )
            await asyncio.sleep(1)
            waited_s += 1

    def _why_it_cannot_start(self, warnings: list[str]) -> str:
        files = self._data_dir / "appendonlydir"
        if not (words := " ".join(filter(_UNREADABLE.search, warnings))):
            return f"Valkey could not start: its log is {self._log}"
        afresh = f"restore a backup of {self._data_dir}, or move {files} away to start with no games"
        # Only the newest file can be cut short. Valkey's own advice names the manifest, which fails on 9.1.
        newest = max(files.glob("*.incr.aof"), key=lambda path: (len(path.name), path.name), default=None)
        if newest is None or f"append only file {newest.name}" not in words:
            return (
                f"the stored games are damaged, or were written by a newer server than {self._server} "
                f"(see {self._log}): put the newer one first on PATH, {afresh}"
            )
        mender = self._server.with_name(self._server.name.replace("-server", "-check-aof"))
        return (
            f"the append-only file that holds the games is damaged: copy {files} somewhere safe, run "
            f"`{shlex.join([str(mender), '--fix', str(newest)])}`, which drops what was written from the "
            f"damage on, and start again. If that fails, {afresh}"
        )

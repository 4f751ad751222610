"""The data folder: Valkey's files, its socket and the write token."""

import fcntl
import os
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from winprob.errors import InputError

TOKEN_FILE = "write-token"

_LONGEST_SOCKET_PATH = 100
_LAST_RUN_ENDS_S = 2


def prepare(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "lock").touch()
    except OSError as error:
        raise InputError(f"cannot use {folder} as the data folder: {error.strerror}") from None
    return folder.resolve()


def write_token(folder: Path) -> str:
    """Made once, and readable only by its owner."""
    path = folder / TOKEN_FILE
    path.touch(mode=0o600)
    if not (token := path.read_text().strip()):
        path.write_text((token := secrets.token_urlsafe(24)) + "\n")
    return token


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """The lock's descriptor. Valkey inherits it, so the lock lasts until it has closed its files."""
    with (folder / "lock").open() as lock:
        deadline = time.monotonic() + _LAST_RUN_ENDS_S
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise InputError(
                        f"another winprob run is using {folder}: stop it, or give another --data-dir"
                    ) from None
                time.sleep(0.05)
        yield lock.fileno()


@contextmanager
def socket_path(folder: Path) -> Iterator[Path]:
    if len(os.fsencode(path := folder / "valkey.sock")) <= _LONGEST_SOCKET_PATH:
        yield path
    else:
        with tempfile.TemporaryDirectory(prefix="winprob-") as short:
            yield Path(short, path.name)

"""The data folder: Valkey's files, its socket and the write token."""

import errno
import fcntl
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from platformdirs import user_data_path

from winprob.errors import InputError

DEFAULT = user_data_path("winprob")
TOKEN_FILE = "write-token"
URL_FILE = "redis-url"

_LONGEST_SOCKET_PATH = 100
_LAST_RUN_ENDS_S = 2
_LEAST_FREE_BYTES = 2**20


def prepare(folder: Path) -> Path:
    with _using(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "lock").touch()
    return folder.resolve()


def has_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free >= _LEAST_FREE_BYTES


def require_room(folder: Path) -> None:
    if not has_room(folder):
        raise InputError(_no_room(folder))


def _no_room(folder: Path) -> str:
    return f"the disk that holds {folder} is full: free some space there, or give another --data-dir"


def write_url(folder: Path, url: str) -> None:
    with _using(folder):
        (folder / URL_FILE).write_text(url)


@contextmanager
def _using(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(_no_room(folder)) from None
        raise InputError(f"cannot use {folder} as the data folder: {error.strerror}") from None


def write_token(folder: Path) -> str:
    """Made once, and readable only by its owner."""
    path = folder / TOKEN_FILE
    with _using(folder):
        path.touch(mode=0o600)
        if not (token := path.read_text().strip()):
            path.write_text((token := secrets.token_urlsafe(24)) + "\n")
    return token


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """The lock's descriptor. Valkey inherits it, so the lock lasts until it has closed its files."""
    with (folder / "lock").open() as lock:
        deadline = time.monotonic() + _LAST_RUN_ENDS_S
        while not _take(lock):
            if time.monotonic() > deadline:
                raise InputError(
                    f"another winprob run is using {folder}: stop it, or give another --data-dir"
                )
            time.sleep(0.05)
        yield lock.fileno()


def is_in_use(folder: Path) -> bool:
    with (folder / "lock").open() as lock:
        return not _take(lock)


def _take(lock: TextIO) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def socket_path(folder: Path) -> Iterator[Path]:
    if len(os.fsencode(path := folder / "valkey.sock")) <= _LONGEST_SOCKET_PATH:
        yield path
    else:
        with tempfile.TemporaryDirectory(prefix="winprob-") as short:
            yield Path(short, path.name)

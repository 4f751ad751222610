"""The server that `winprob run` starts for itself."""

import fcntl
import shutil
from pathlib import Path

from platformdirs import user_cache_path

from winprob.errors import InputError

PACKAGE = "valkey-server >=8"
MAX_MEMORY = "4gb"


async def find_server() -> Path:
    """Valkey or Redis on PATH, or else conda-forge's Valkey, installed once into the user's cache."""
    if found := shutil.which("valkey-server") or shutil.which("redis-server"):
        return Path(found)
    cache = user_cache_path("winprob", ensure_exists=True)
    prefix = cache / "valkey"
    with (cache / "valkey.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (installed := prefix / "installed").exists():
            await _install(prefix)
            installed.touch()
    return prefix / "bin" / "valkey-server"


async def _install(prefix: Path) -> None:
    import rattler

    try:
        system = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], [PACKAGE], virtual_packages=system)
        await rattler.install(packages, prefix, show_progress=False)
    except Exception as error:  # Rattler's errors share no base class.
        raise InputError(
            f"cannot install Valkey from conda-forge ({error}): "
            "put valkey-server on PATH, or give --redis-url"
        ) from None


def server_command(server: Path, folder: Path, socket: Path) -> list[str]:
    """A private server that has each commit on disk before it answers."""
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 700,
        "dir": folder,
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory": MAX_MEMORY,
        "maxmemory-policy": "noeviction",
        "logfile": folder / "valkey.log",
    }
    return [str(server), *(part for name, value in options.items() for part in (f"--{name}", str(value)))]

"""The server that `winprob run` starts for itself."""

import asyncio
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from winprob.errors import InputError
from winprob_services.bus.connection import OLDEST_SERVER

MAX_MEMORY = "4gb"
SLOW_INSTALL_S = 15
LONGEST_INSTALL_S = 300

_REMEDY = (
    f"set HTTPS_PROXY if this network needs a proxy, put valkey-server or Redis {OLDEST_SERVER} or later "
    "on PATH, or give --redis-url"
)


async def find_server(say: Callable[[str], object] = len) -> Path:
    """Valkey or a recent Redis on PATH, or else conda-forge's Valkey, installed once in the user's cache."""
    on_path = [Path(found) for name in ("valkey-server", "redis-server") if (found := shutil.which(name))]
    if recent := next(filter(_is_recent, on_path), None):
        return recent
    prefix = user_cache_path("winprob") / "valkey"
    if not (prefix / "installed").exists():
        reason = f"{on_path[0]} is older than Redis {OLDEST_SERVER}" if on_path else "no server is on PATH"
        say(f"{reason}, so Valkey is being installed from conda-forge, once, into {prefix}")
        await _install(prefix, say)
    return prefix / "bin" / "valkey-server"


def _is_recent(server: Path) -> bool:
    stated = re.search(rb" v=(\d+)", subprocess.run([server, "--version"], capture_output=True).stdout)
    return stated is not None and int(stated[1]) >= OLDEST_SERVER


async def _install(prefix: Path, say: Callable[[str], object]) -> None:
    module = "winprob_services.cli.supervisor.install_valkey"
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", module, prefix, str(LONGEST_INSTALL_S)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    hint = f"the download is slow or stuck. If it does not end, {_REMEDY}"
    slow = asyncio.get_running_loop().call_later(SLOW_INSTALL_S, say, hint)
    try:
        output, _ = await process.communicate()
    finally:
        slow.cancel()
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if not (prefix / "installed").exists():
        cause = (
            " ".join(output.decode(errors="replace").split()) or f"not done in {LONGEST_INSTALL_S} seconds"
        )
        raise InputError(f"cannot install Valkey from conda-forge ({cause}): {_REMEDY}")


def server_command(server: Path, folder: Path, socket: Path) -> list[str]:
    """A private server that has each commit on disk before it answers. It logs to standard output."""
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
    }
    return [str(server), *(part for name, value in options.items() for part in (f"--{name}", str(value)))]

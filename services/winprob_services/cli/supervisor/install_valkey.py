"""`python -m ...install_valkey PREFIX SECONDS`. It is a process, since Rattler cannot be stopped cleanly."""

import asyncio
import fcntl
import signal
import sys
from pathlib import Path

import rattler

PACKAGE = "valkey-server >=8"


async def install(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            system = rattler.VirtualPackage.detect()
            packages = await rattler.solve(["conda-forge"], [PACKAGE], virtual_packages=system)
            await rattler.install(packages, prefix, show_progress=False)
            (prefix / "installed").touch()


if __name__ == "__main__":
    signal.alarm(int(sys.argv[2]))  # Even an orphan must give up the lock.
    try:
        asyncio.run(install(Path(sys.argv[1])))
    except Exception as error:  # Rattler's errors share no base class.
        print(error)

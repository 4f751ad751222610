"""How long games wait when one of two replicas is killed."""

import asyncio
import tempfile
import time
from pathlib import Path

import cyclopts

from tests.stack import Stack, eventually
from tests.system.deployment import deployment
from winprob_services.bus import keys
from winprob_services.bus.connection import connect
from winprob_services.bus.settings import BusSettings

SERVICES = ("model", "monitor")


async def waits(folder, trials):
    with deployment(folder) as up:
        up.services(url := up.single(), 2, SERVICES)
        async with connect(BusSettings(redis_url=url)) as bus:
            stack = Stack(bus)

            async def all_signed_in():
                return [await bus.redis.zcard(keys.replicas(name)) for name in SERVICES] == [2, 2]

            for trial in range(trials):
                await eventually(all_signed_in)
                await asyncio.sleep(1 + trial / trials)
                victim, began = up.named(SERVICES[trial % 2])[trial // 2 % 2], time.perf_counter()
                victim.stop()
                await stack.settle()
                yield time.perf_counter() - began
                victim.start()


async def main(*, trials: int = 8) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = [wait async for wait in waits(Path(folder), trials)]
    print(f"Takeover in {trials} trials: from {min(seconds):.1f} to {max(seconds):.1f} s (target: 5 s)")


if __name__ == "__main__":
    cyclopts.run(main)

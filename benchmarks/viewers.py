"""What a viewer costs a gateway, for the sizing in docs/operations.md. Linux only.

Each viewer follows one real game. CPU time and memory are the gateway's own.
"""

import asyncio
import re
import resource
from functools import partial
from pathlib import Path
from statistics import mean, median

import cyclopts

from benchmarks.fanout import REQUESTS, idle, ours, serving
from tests.stack import until
from tests.system.real_games import real_games


def resident(process):
    return 1024 * int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


async def measure(request, game, viewers, updates):
    async with serving(ours, game) as served:
        server, viewer = served.process, partial(served.client, request)
        first = await asyncio.to_thread(until, viewer)
        began, empty = await idle(server), resident(server)
        audience = await asyncio.to_thread(lambda: [first, *(viewer() for _ in range(viewers - 1))])
        joining, costs, sizes = await idle(server) - began, [], []
        for play in game.plays[:updates]:
            spent = await served.cpu_s_for(play)
            received, *_ = await asyncio.to_thread(lambda: [one.recv(2**16) for one in audience])
            if b"heartbeat" not in received:
                costs.append(spent)
                sizes.append(len(received))
        grown = resident(server) - empty
    return (
        f"{empty / 2**20:.0f} MiB idle; for each viewer, {grown / viewers / 1024:.1f} KiB,"
        f" {1e3 * joining / viewers:.2f} ms to connect, and for each play"
        f" {1e6 * median(costs) / viewers:.1f} µs and {mean(sizes):.0f} bytes, {max(sizes)} at most"
    )


def main(*, viewers: int = 10_000, updates: int = 30):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    [game] = real_games(1)
    for wire, request in REQUESTS.items():
        for events in ("game", "ticker"):
            found = asyncio.run(measure(request.replace("ticker", events), game, viewers, updates))
            print(f"{viewers:,} by {wire}, events={events}: {found}")


if __name__ == "__main__":
    cyclopts.run(main)

"""One play of a real game to 5,000 ticker clients, by SSE and by WebSocket. Linux only.

Wall time runs from when Redis publishes the update until the kernel has put it in the last client's
socket, so the clients' own reading is not counted. CPU time is the server's. Both are medians.
"""

import asyncio
import resource
import socket
import struct
import sys
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, aclosing, asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median

import cyclopts

from benchmarks.timing import Cost, compare
from tests.needs import command
from tests.services.games import message
from tests.stack import free_port, stack_on, until
from tests.system.deployment import deployment
from tests.system.real_games import real_games
from winprob_services.bus import keys
from winprob_services.bus.connection import connect
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.bus.settings import BusSettings

SO_TIMESTAMP = 29
REQUESTS = {
    "SSE": "stream?events=ticker HTTP/1.1",
    "WebSocket": "ws?events=ticker HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==",
}


def cpu_s(process):
    """To the nanosecond, where the usual counters are in hundredths of a second."""
    return time.clock_gettime(~process.pid << 3 | 2)  # Linux's clock_getcpuclockid.


def listener(port, request, greeting):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
    connection.sendall(request.encode())
    while greeting not in connection.recv(2**16):
        pass
    return connection


def arrival(connection):
    """When the update came, or None if a heartbeat came with it."""
    received = b""
    while b'"p_home"' not in received:
        data, [(_, _, stamp)], *_ = connection.recvmsg(2**16, 64)
        received += data
    seconds, microseconds = struct.unpack("ll", stamp)
    return None if b"heartbeat" in received else seconds + microseconds / 1e6


async def idle(process):
    before = None
    while before is None or cpu_s(process) - before > 0.002:
        before = cpu_s(process)
        await asyncio.sleep(0.1)
    return cpu_s(process)


class Served:
    """One game, on a server of a contender's with a Valkey of its own."""

    def __init__(self, stack, game_id, server, redis_port, sockets):
        self._stack, self._game_id, self._sockets = stack, game_id, sockets
        self._port, self._redis_port, self.process = server.port, redis_port, server.process

    def client(self, request):
        asking = f"GET /api/v1/{request}\r\nHost: localhost\r\n\r\n"
        return self._sockets.enter_context(listener(self._port, asking, b"snapshot"))

    def redis_subscriber(self):
        subscribing = f"SUBSCRIBE {keys.GAMES_CHANNEL}\r\n"
        return self._sockets.enter_context(listener(self._redis_port, subscribing, b"subscribe"))

    async def cpu_s_for(self, play):
        before = await idle(self.process)
        await self._stack.send(message(Put, [play], game_id=self._game_id))
        return await idle(self.process) - before


@asynccontextmanager
async def serving(contender, game):
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as up, ExitStack() as sockets:
        url, port, game_id = up.single(), free_port(), game.details.game_id
        async with connect(BusSettings(redis_url=url)) as bus, stack_on(bus) as stack:
            await stack.send(message(Describe, game.details, game_id=game_id))
            server = up.start("server", port, contender(url, port))
            yield Served(stack, game_id, server, up.processes[0].port, sockets)


async def costs(contender, request, game, clients):
    """The cost of each play in turn."""
    async with serving(contender, game) as served:
        client = partial(served.client, request)
        audience = await asyncio.to_thread(lambda: [until(client) for _ in range(clients)])
        redis = served.redis_subscriber()
        for play in game.plays:
            spent = await served.cpu_s_for(play)
            published, *arrivals = map(arrival, (redis, *audience))
            if None not in arrivals:
                yield Cost(max(arrivals) - published, spent)


async def in_turn(request, game, clients, updates):
    async with AsyncExitStack() as running:
        each = [
            await running.enter_async_context(aclosing(costs(contender, request, game, clients)))
            for contender in (ours, partial(peer, "queued_streams"), partial(peer, "bare_sockets"))
        ]
        rounds = [[await anext(one) for one in each] for _ in range(updates)]
    return [Cost(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]


def ours(url, port):
    return command("gateway", "--redis-url", url, "--port", port)


def peer(name, url, port):
    return [sys.executable, "-m", f"benchmarks.peers.{name}", url, port]


def main(*, clients: int = 5000, updates: int = 21):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    [game] = real_games(1)
    for wire, request in REQUESTS.items():
        mine, theirs, floor = asyncio.run(in_turn(request, game, clients, updates))
        work = f"One update to {clients:,} {wire} ticker clients"
        compare(work, mine, "aiohttp, a queue and a task per client", theirs, "2x in both")
        compare("The same", mine, "bare socket writes", floor, "none; it is the floor")


if __name__ == "__main__":
    cyclopts.run(main)

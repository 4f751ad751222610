"""From a POST to a viewer on a Saturday of 150 games and 5,000 viewers, beside one game with its 33.

Each of the 150 games sends a play a second, as a running scoreboard does; the lone game sends ten, to give
enough of them. Each viewer follows one game, and the one that is timed is the last to be written to.
"""

import asyncio
import resource
import socket
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlsplit

import cyclopts
import numpy as np
import uvloop

from benchmarks.round_trip import Client, new_session, posts
from tests.models.league_games import read_league
from tests.needs import real_data
from tests.stack import running

GAMES, VIEWERS_A_GAME = 150, 33


def watching(url, path):
    """A viewer that the kernel reads for, so that this process takes no time from the service."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**20)
    connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    connection.recv(2**16)
    return connection


async def served(stack, folder, games, rate):
    url = stack.enter_context(running("--league", "ncaa-men", data_dir=folder)).url
    session = await stack.enter_async_context(new_session())
    client = Client(session, url, posts(games, len(games)), rate)
    for game in games:
        path = f"/api/v1/stream?game=r0-{game.details.game_id}"
        for _ in range(VIEWERS_A_GAME - 1):
            stack.enter_context(watching(url, path))
        response = await stack.enter_async_context(session.get(url + path, raise_for_status=True))
        stack.callback(asyncio.create_task(client.listen(response)).cancel)
    await client.timed(2)
    return client


async def measure(folder, seconds):
    games = read_league(real_data(), "ncaa-men", every=10)[:GAMES]
    # A file can leave a play's side unknown, which a sender may not.
    games = [game._replace(plays=[play for play in game.plays if play.team]) for game in games]
    delays = []
    for name, some, rate in ("lone", games[:1], 10), ("saturday", games, GAMES):
        async with AsyncExitStack() as stack:
            client = await served(stack, folder / name, some, rate)
            delays.append(await client.timed(seconds))
    return [1000 * np.percentile(own, (50, 99)) for own in delays]


def main(*, seconds: float = 25) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as folder:
        lone, saturday = uvloop.run(measure(Path(folder), seconds))
    print(f"POST to SSE, with {VIEWERS_A_GAME} viewers a game (target: p99 within 2x)")
    for label, (median, p99) in ("one game", lone), (f"{GAMES} games", saturday):
        print(f"  {label:<44} median {median:6.2f} ms   p99 {p99:6.2f} ms")
    print(f"  p99 is {saturday[1] / lone[1]:.2f}x that of one game")


if __name__ == "__main__":
    cyclopts.run(main)

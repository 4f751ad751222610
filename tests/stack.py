"""Real parts for tests: a Valkey, the model service and the monitor on it, and a whole `winprob run`."""

import asyncio
import itertools
import json
import os
import re
import socket
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

import msgspec
import pytest
import redis
from prometheus_client import CollectorRegistry

from tests.clock import CLOCK
from tests.needs import command
from winprob.alerts.alert import Alert
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import connect
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.bus.messages.updates import Update, decode_ticker
from winprob_services.bus.publish import Publisher, pulse
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.supervisor.valkey import find_server
from winprob_services.model import service as model_service
from winprob_services.model.settings import ModelSettings
from winprob_services.monitor import service as monitor_service
from winprob_services.monitor.settings import MonitorSettings

PATIENCE_S = 90
TOKEN = "a-token-for-tests"

# Processes that test side by side each start from a place of their own.
_PORTS = itertools.islice(itertools.cycle(range(12_000, 32_000)), os.getpid() % 50 * 400, None)


def free_port():
    """Below the range that outgoing connections draw from, so that a server can come back to it."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def until(condition, seconds=PATIENCE_S, ignoring=(OSError, redis.RedisError)):
    """The first true value of `condition()`. A server that is not up yet counts as false."""
    deadline, last = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except ignoring as error:
            last = error
        time.sleep(0.03)
    raise TimeoutError(f"{condition} stayed false for {seconds} s") from last


async def eventually(condition, seconds=PATIENCE_S):
    """The first true value of `condition()`, awaited if it can be."""
    async with asyncio.timeout(seconds):
        while True:
            value = condition()
            if value := await value if hasattr(value, "__await__") else value:
                return value
            await asyncio.sleep(0.005)


@cache
def valkey_program():
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, find_server()).result()


@contextmanager
def started(arguments, **options):
    with subprocess.Popen(list(map(str, arguments)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()


@contextmanager
def valkey(*options):
    """The URL of an empty server that keeps nothing on disk."""
    with tempfile.TemporaryDirectory(prefix="valkey-") as folder:
        path = f"{folder}/socket"
        private = "--port", 0, "--unixsocket", path, "--dir", folder, "--save", ""
        arguments = [valkey_program(), *private, *options]
        with started(arguments, stdout=subprocess.DEVNULL), redis.Redis(unix_socket_path=path) as client:
            until(lambda: Path(path).exists() and client.ping())
            yield f"unix://{path}"


class Stack:
    """The model service and the monitor, as tasks in the test's own event loop."""

    def __init__(self, bus):
        self.bus = bus
        self.publisher = Publisher(bus)
        self._tasks = []
        self._ticked = 0.0

    def start(self, model=None, monitor=None):
        self.registry = CollectorRegistry()
        self._tasks = [
            asyncio.create_task(model_service.consume(self.bus, model or ModelSettings(), self.registry)),
            asyncio.create_task(
                monitor_service.consume(self.bus, monitor or MonitorSettings(), self.registry)
            ),
        ]

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        for task in self._tasks:
            with suppress(asyncio.CancelledError):
                await task

    async def restart(self, model=None, monitor=None):
        await self.stop()
        self.start(model, monitor)

    async def settle(self, at=None, heard=()):
        """Send a tick, at the time `at` if given, and wait until it has been through the monitor."""
        self._ticked = at = max(at or self.bus.now(), self._ticked + 1e-4)
        looks = count()

        async def through():
            if next(looks) % 200 == 0:  # A running ingest's own tick can hide this one.
                await self.publisher.tick(at, heard)
            for task in self._tasks:
                if task.done():
                    task.result()
            return await pulse(self.bus) >= at

        await eventually(through)

    async def send(self, *messages):
        await self.publisher.publish(messages)
        await self.settle()

    async def replay(self, game, source="test", rank=0, is_backfill=False):
        envelope = (game.details.game_id, source, self.bus.now(), rank, is_backfill)
        await self.send(Describe(*envelope, game.details), Put(*envelope, game.plays))

    async def ticker(self, game_id):
        data = await self.bus.redis.hget(keys.GAMES, game_id)
        return data and decode_ticker(data)

    async def tickers(self):
        return list(map(decode_ticker, await self.bus.redis.hvals(keys.GAMES)))

    async def rows(self, game_id, forecaster=None):
        timeline = await timelines.read(self.bus, game_id)
        return timeline.rows.get(forecaster or timeline.header.forecaster, [])

    async def alerts(self):
        alerts = [msgspec.json.decode(data, type=Alert) for data in await self.bus.redis.hvals(keys.ALERTS)]
        return sorted(alerts, key=lambda alert: (alert.at, alert.id))

    async def announcements(self):
        entries = await self.bus.redis.xrange(keys.ANNOUNCEMENTS)
        return [msgspec.json.decode(fields[b"data"], type=Alert) for _, fields in entries]

    async def updates(self):
        return [Update.from_entry(*entry) for entry in await self.bus.redis.xrange(keys.UPDATES)]

    async def rejected(self):
        return [fields[b"reason"].decode() for _, fields in await self.bus.redis.xrange(keys.REJECTED)]


@asynccontextmanager
async def stack_on(bus, model=None, monitor=None):
    stack = Stack(bus)
    stack.start(model, monitor)
    try:
        yield stack
    finally:
        await stack.stop()


@asynccontextmanager
async def stack_on_a_new_server():
    with valkey() as url:
        async with connect(BusSettings(redis_url=url)) as bus, stack_on(bus) as stack:
            yield stack


@pytest.fixture
def redis_url():
    with valkey() as url:
        yield url


@pytest.fixture
async def bus(redis_url):
    async with connect(BusSettings(redis_url=redis_url), now=CLOCK) as bus:
        yield bus


@pytest.fixture
async def stack(bus):
    async with stack_on(bus) as stack:
        yield stack


class Run:
    """A `winprob run` in progress."""

    token = TOKEN

    def __init__(self, process, log):
        self.process, self._log = process, log
        self.url = self.printed(r"winprob is at (\S+)")
        self.redis_url = next(iter(re.findall(r"Redis is at (\S+)", self.output())), None)
        until(lambda: self.get("/readyz"))

    def output(self):
        return self._log.read_text()

    def printed(self, pattern, seconds=PATIENCE_S):
        def found():
            ended, matches = self.process.poll() is not None, re.findall(pattern, self.output())
            assert matches or not ended, self.output()
            return matches

        return until(found, seconds)[0]

    def wait_until_done(self, seconds=PATIENCE_S):
        self.printed("Every source has ended", seconds)

    def text(self, path, data=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with urllib.request.urlopen(
            urllib.request.Request(self.url + path, data, headers), timeout=60
        ) as reply:
            return reply.read().decode()

    def get(self, path):
        return json.loads(self.text(path))

    def post(self, path, body):
        return json.loads(self.text(path, json.dumps(body).encode()))

    def children(self):
        """The process id of each service and of Valkey."""
        listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], text=True)
        mine = re.findall(rf"^\s*{self.process.pid}\s+(\d+)\s+(.*)$", listing, re.MULTILINE)
        return {next(iter(re.findall(r"\.child (\w+)", line)), "valkey"): int(pid) for pid, line in mine}


@contextmanager
def running(*arguments, data_dir, env=None):
    port = () if "--port" in arguments else ("--port", 0)
    environment = os.environ | {"WINPROB_WRITE_TOKEN": Run.token} | (env or {})
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        started(
            command("run", *arguments, *port, "--data-dir", data_dir), stdout=log, stderr=log, env=environment
        ) as process,
    ):
        yield Run(process, Path(log.name))

"""Starts Valkey and the four services, keeps them running, and stops them in order."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec import json
from rich.console import Console

from winprob.errors import InputError
from winprob_services.bus.connection import connect
from winprob_services.bus.valkey import find_server, server_command
from winprob_services.cli.together import folder
from winprob_services.cli.together.children import Child
from winprob_services.cli.together.plan import VARIABLE, Plan
from winprob_services.cli.together.table import Screen

_VALKEY_LOADS_S = 600
_REDIS_ANSWERS_S = 5


class Supervisor:
    def __init__(self, plan: Plan, listener: socket.socket, data_dir: Path, *, exit_when_done: bool) -> None:
        self._plan = plan
        self._listener = listener
        self._data_dir = data_dir
        self._exit_when_done = exit_when_done
        self._screen = Screen(Console(), Console(stderr=True))

    async def run(self, address: str) -> int:
        """Run until cancelled or done, and return how many inputs were bad."""
        self._ended: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        async with AsyncExitStack() as stack:
            settings, environment, patience_s = self._plan.bus, {}, _REDIS_ANSWERS_S
            if not settings.redis_url:
                settings = replace(settings, redis_url=await self._start_valkey(stack))
                environment, patience_s = {"WINPROB_REPLICA": "run"}, _VALKEY_LOADS_S
            connecting = asyncio.create_task(stack.enter_async_context(connect(settings, patience_s)))
            stack.callback(connecting.cancel)
            either: list[asyncio.Future[Any]] = [connecting, self._ended]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not self._ended.done():
                bus = connecting.result()
                children = self._services(stack, replace(self._plan, bus=settings), environment)
                self._screen.tell(f"winprob is at {address}")
                jobs = [child.keep_running() for child in children]
                await stack.enter_async_context(self._running(*jobs, self._screen.follow(bus)))
            bad = await self._ended
            await self._screen.conclude(bus)
            return bad

    async def _start_valkey(self, stack: AsyncExitStack) -> str:
        lock = stack.enter_context(folder.locked(self._data_dir))
        path = stack.enter_context(folder.socket_path(self._data_dir))
        command = server_command(await find_server(), self._data_dir, path)
        name = f"Valkey (its log is {self._data_dir / 'valkey.log'})"
        valkey = Child(name, command, self._screen.warn, descriptors=[lock], fatal_status=1)
        await stack.enter_async_context(self._running(valkey.keep_running()))
        self._screen.tell(f"Redis is at {(url := f'unix://{quote(str(path))}')}")
        return url

    def _services(self, stack: AsyncExitStack, plan: Plan, environment: dict[str, str]) -> list[Child]:
        """Their ports belong to this process, so that a client waits through a restart."""
        listeners = {
            service: stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            for service in ("ingest", "model", "monitor")
        }
        urls = {name: f"http://127.0.0.1:{one.getsockname()[1]}/metrics" for name, one in listeners.items()}
        environment |= {VARIABLE: json.encode(replace(plan, metrics_urls=urls)).decode()}
        module = "winprob_services.cli.together.child"
        return [
            Child(
                service,
                [sys.executable, "-P", "-m", module, service, str(listener.fileno())],
                self._screen.warn,
                environment,
                [listener.fileno()],
                self._sources_ended,
            )
            for service, listener in (listeners | {"gateway": self._listener}).items()
        ]

    def _sources_ended(self, bad_inputs: bytes) -> None:
        if not self._exit_when_done:
            if self._plan.sources:
                self._screen.tell("Every source has ended. Still serving; Ctrl-C stops.")
        elif not self._ended.done():
            self._ended.set_result(int(bad_inputs))

    @asynccontextmanager
    async def _running(self, *jobs: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
        """Run `jobs` in the background. One that fails ends the run."""

        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()) and not self._ended.done():
                self._ended.set_exception(error)

        tasks = [asyncio.create_task(job) for job in jobs]
        for task in tasks:
            task.add_done_callback(check)
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            for task in tasks:
                with suppress(asyncio.CancelledError, InputError):
                    await task

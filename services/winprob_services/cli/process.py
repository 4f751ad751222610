"""What every service process does: structured logs, an event loop, and a clean stop on a signal."""

import asyncio
import gc
import json
import logging
import signal
import traceback
from collections.abc import Coroutine
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")


class JsonLines(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["traceback"] = "".join(traceback.format_exception(*record.exc_info))
        return json.dumps(line)


def run_service(name: str, main: Coroutine[Any, Any, T]) -> T | None:
    """Run `main` until it returns, or cancel it at SIGTERM or SIGINT and return None."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(name))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    # Scanning the imported modules at every collection would be the longest pause in a service.
    gc.freeze()
    gc.set_threshold(20_000)
    return uvloop.run(until_signal(main))


async def until_signal(main: Coroutine[Any, Any, T]) -> T | None:
    task = asyncio.create_task(main)
    for number in (signal.SIGTERM, signal.SIGINT):
        # A second signal must not cut short the stop that the first began.
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    with suppress(asyncio.CancelledError):
        return await task
    return None

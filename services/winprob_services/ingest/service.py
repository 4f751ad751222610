"""The ingest service: every source as a task, and the ticks."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from prometheus_client import CollectorRegistry

from winprob_services.bus.connection import Bus
from winprob_services.bus.inputs import Heard
from winprob_services.bus.limits import TICK_S
from winprob_services.bus.publish import Busy, pulse
from winprob_services.ingest.metrics import metrics_of
from winprob_services.ingest.outlet import Intake, Outlet, patiently
from winprob_services.ingest.settings import IngestSettings
from winprob_services.ingest.sources import kind_of

_PULSE_POLL_S = 0.02


async def serve(
    bus: Bus,
    settings: IngestSettings,
    sources: Sequence[str],
    registry: CollectorRegistry,
    on_done: Callable[[int], None],
) -> None:
    """Run for ever. Once all that the sources held has been through the monitor, call `on_done`."""
    intake = Intake(bus, metrics_of(registry), settings.record)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_tick_for_ever(intake))
        await _follow(intake, settings, list(dict.fromkeys(sources)))
        ended = time.time()
        await _tick(intake)
        while await patiently(lambda: pulse(bus)) < ended:
            await asyncio.sleep(_PULSE_POLL_S)
        on_done(intake.bad_inputs)


async def _follow(intake: Intake, settings: IngestSettings, sources: Sequence[str]) -> None:
    """Each source's module is imported only if it is used, which keeps start-up short."""
    paths = {Path(source): rank for rank, source in enumerate(sources) if kind_of(source) == "path"}
    async with asyncio.TaskGroup() as tasks:
        if paths:
            from winprob_services.ingest.files import replay_files

            outlet = Outlet(intake, "file", min(paths.values()), replayed=True)
            tasks.create_task(replay_files(outlet, settings, list(paths)))


async def _tick_for_ever(intake: Intake) -> None:
    while True:
        await _tick(intake)
        await asyncio.sleep(TICK_S)


async def _tick(intake: Intake) -> None:
    heard = [Heard(game_id, source, at) for (game_id, source), at in intake.heard.items()]
    with suppress(Busy):
        await intake.publisher.tick(time.time(), heard)

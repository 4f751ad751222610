"""An import changes nothing outside its module. What a process needs changed is changed as it starts."""

import asyncio
import subprocess
import sys

IMPORT_EVERYTHING = """
import asyncio, importlib, logging, pkgutil
wait_for = asyncio.wait_for
import winprob, winprob_services
for package in (winprob, winprob_services):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
assert winprob_services.bus.connection and winprob_services.web.refusals
assert asyncio.wait_for is wait_for
loggers = map(logging.getLogger, list(logging.root.manager.loggerDict))
assert not (changed := [logger for logger in loggers if logger.disabled or logger.filters]), changed
"""


def test_importing_every_module_patches_nothing():
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], check=True)


async def test_once_connected_a_cancellation_that_comes_with_a_reply_is_kept(bus):
    reply = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(asyncio.wait_for(reply, 60))
    await asyncio.sleep(0)
    reply.set_result(None)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert waiting.cancelled()

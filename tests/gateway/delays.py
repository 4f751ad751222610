"""A game that turns around, and what every route says as time passes."""

import itertools

from tests.services.games import DETAILS, GAME, readings
from winprob.game.details import Game

COLLAPSE = Game(
    DETAILS, readings((1, 720, 0, 0), (4, 300, 90, 75), (4, 10, 90, 95), (4, 0, 90, 95), final=True)
)
UNUSED_DELAYS = itertools.cycle(range(200, 300))
PATHS = [
    "games?",
    "games?limit=1&",
    "games?tonight=true&",
    "games?status=live&",
    "games?status=final&",
    "games?team=SAS&",
    f"games/{GAME}?",
    f"games/{GAME}/timeline?",
    f"games/{GAME}/timeline?format=csv&",
    f"games/{GAME}/story?",
    f"games/{GAME}/graphics?",
    "games/later?",
    "season?table=games&",
    "sparklines?",
    "ticker?",
    "ticker.csv?",
    "ticker.xml?",
    "alerts?",
    "alerts?limit=1&",
    "calibration?pool=all&",
    "calibration?team=SAS&",
    "calibration/report?",
]


async def everything(gateway, delay):
    seen = {}
    for path in PATHS:
        response = await gateway.reply(f"{path}delay={delay}")
        link = response.headers.get("Link")
        seen[path] = response.status, response.body, link and link.partition("after=")[2]
        if not link:  # A link repeats the delay.
            seen[path] += (response.headers.get("ETag"),)
    return seen


async def wait(stack, gateway, clock, seconds):
    """Let time pass, with the pulse that the gateway sees never growing old."""
    clock.now += seconds
    await stack.settle()
    async with gateway.sse(f"delay={next(UNUSED_DELAYS)}"):  # A new channel reads the pulse afresh.
        pass

"""A feed's own results of the season so far, for the ratings. No game on air depends on them."""

import asyncio
import logging
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from winprob.errors import InputError
from winprob.game.details import Details
from winprob.ratings.result import Result, listed_result
from winprob_services.bus import keys
from winprob_services.ingest.polled.fetching import Client, FeedError, read_body
from winprob_services.ingest.sender import Sender, patiently

log = logging.getLogger(__name__)

HOUR_S = 3600
RETRY_S = HOUR_S


class Page(NamedTuple):
    """A document that lists finished games."""

    name: str  # Its address may hold a secret.
    url: str
    read: Callable[[bytes], Iterable[Details]]
    lasts_s: float = math.inf  # Until it is worth reading again.


async def follow_season(
    sender: Sender, client: Client, pages: Callable[[], Sequence[Page]], wait_s: float
) -> None:
    """For ever, a page every `wait_s`. Redis knows which have been read, so a restart asks for none again."""
    redis, due = sender.context.bus.redis, dict[str, float]()
    while True:
        await asyncio.sleep(wait_s)
        for page in pages():
            if due.get(name := f"{sender.source} {page.name}", 0) > sender.now():
                continue
            stored: bytes | None = await patiently(partial(redis.hget, keys.SEASON_PAGES, name))
            due[name] = float(stored or 0)
            if due[name] > sender.now():
                continue
            try:
                async with client.open(page.url, {}) as response:
                    body = await read_body(response, client.timeout_s)
                await sender.offer_results(await asyncio.to_thread(_results, page, body))
            except (FeedError, InputError) as error:
                log.warning("%s: the ratings go without its results for now: %s", name, error)
                due[name] = sender.now() + min(page.lasts_s, 24 * RETRY_S)
                await asyncio.sleep(RETRY_S if isinstance(error, FeedError) else wait_s)
                continue
            due[name] = sender.now() + page.lasts_s
            await patiently(partial(redis.hset, keys.SEASON_PAGES, name, due[name]))
            await asyncio.sleep(wait_s)


def _results(page: Page, body: bytes) -> list[Result]:
    return list(filter(None, (listed_result(game, game.final_score) for game in page.read(body))))


def skip(error: InputError) -> None:
    """For a listed game that cannot be read, such as an All-Star game."""
    log.debug("%s", error)

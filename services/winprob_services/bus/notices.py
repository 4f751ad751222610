"""What is wrong with a feed, from ingest to the pages. A notice lapses unless some ingest renews it."""

from collections.abc import Collection
from typing import Annotated

from msgspec import Meta, Struct, json

from winprob.game.rules import League
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus
from winprob_services.bus.limits import PULSE_STALE_S


class Notice(Struct, frozen=True, order=True):
    source: str
    problem: str
    advice: Annotated[str, Meta(description="The likely cause, and what to try.")]
    leagues: Annotated[tuple[League, ...], Meta(description="Those that its feed follows; none if any.")] = ()


async def post(bus: Bus, standing: Collection[Notice], withdrawn: Collection[Notice]) -> None:
    now, pipeline = bus.now(), bus.redis.pipeline(transaction=False)
    pipeline.zremrangebyscore(keys.NOTICES, "-inf", now - PULSE_STALE_S)
    for notice in withdrawn:
        pipeline.zrem(keys.NOTICES, json.encode(notice))
    for notice in standing:
        pipeline.zadd(keys.NOTICES, {json.encode(notice): now})
    await pipeline.execute()


async def read(bus: Bus) -> list[Notice]:
    stored = await bus.redis.zrangebyscore(keys.NOTICES, bus.now() - PULSE_STALE_S, "+inf")
    return sorted(json.decode(notice, type=Notice) for notice in stored)

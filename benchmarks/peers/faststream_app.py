"""A model or monitor on FastStream: batched reads and pipelined writes, with no type casting or logging."""

import asyncio
import sys
from itertools import chain

from faststream.redis import RedisBroker, StreamSub
from msgspec import json
from redis.asyncio import Redis

from benchmarks.peers.logic import FORECASTS, GROUP, PLAYS, Forecast, Model, Monitor, Played
from winprob_services.cli.process import run_service

BATCH = 5000  # Plays.
PACK = 250


def new_broker(url):
    return RedisBroker(url, apply_types=False, logger=None, protocol=2)


async def publish(broker, redis, stream, items, packed):
    bodies = [items[start : start + PACK] for start in range(0, len(items), PACK)] if packed else items
    async with redis.pipeline(transaction=False) as pipeline:
        for body in bodies:
            await broker.publish(json.encode(body), stream=stream, pipeline=pipeline)
        await pipeline.execute()


async def serve(role, url, packed):
    broker, redis = new_broker(url), Redis.from_url(url)
    stream, item = (PLAYS, Played) if role == "model" else (FORECASTS, Forecast)
    decode = json.Decoder(list[list[item]] if packed else list[item]).decode
    most = BATCH // PACK if packed else BATCH
    model, monitor = Model(), Monitor()

    async def decoder(message):
        return list(chain.from_iterable(decode(message.body))) if packed else decode(message.body)

    @broker.subscriber(
        stream=StreamSub(stream, group=GROUP, consumer=role, batch=True, max_records=most), decoder=decoder
    )
    async def handle(batch):
        if role == "model":
            await publish(broker, redis, FORECASTS, model.forecasts(batch), packed)
        else:
            async with redis.pipeline(transaction=False) as pipeline:
                monitor.publish(batch, pipeline)
                await pipeline.execute()

    await broker.start()
    await asyncio.Future()


if __name__ == "__main__":
    run_service(sys.argv[1], serve(sys.argv[1], sys.argv[2], "packed" in sys.argv))

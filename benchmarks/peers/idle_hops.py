"""The hops and commits of `winprob run`, doing no work: what the machine and Redis alone cost."""

import asyncio
import sys
from functools import partial

from aiohttp import web
from msgspec import Struct, msgpack
from prometheus_client import CollectorRegistry

from winprob_services.bus import keys
from winprob_services.bus.commit import Writes
from winprob_services.bus.connection import connect
from winprob_services.bus.consumer import Consumer, ConsumerMetrics
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.process import run_service


class Body(Struct, array_like=True):
    at: float
    body: bytes


class PassOn:
    def __init__(self, stream):
        self._stream = stream

    async def process(self, messages):
        writes = Writes()
        writes.add("XADD", self._stream, "*", "messages", msgpack.encode(messages))
        return writes


def hop(bus, streams, cursor_key, output):
    metrics = ConsumerMetrics("idle", CollectorRegistry())
    return Consumer(bus, streams, cursor_key, Body, partial(PassOn, output), metrics).run()


async def gateway(bus, port):
    clients = []

    async def receive(request):
        entry = msgpack.encode([Body(0, await request.read())])
        await bus.redis.xadd(bus.keys_of((await request.json())["game_id"]).plays, {"messages": entry})
        return web.Response()

    async def stream(request):
        await (response := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(request)
        clients.append(response)
        await asyncio.Future()

    app = web.Application()
    app.add_routes([web.post("/api/v1/plays", receive), web.get("/api/v1/stream", stream)])
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    position, decode = "0", msgpack.Decoder(list[Body]).decode
    while True:
        for _, entries in await bus.redis.xread({keys.UPDATES: position}, block=1000):
            position = entries[-1][0]
            data = b"".join(
                b"data: %b\n\n" % one.body for _, fields in entries for one in decode(fields[b"messages"])
            )
            for client in clients:
                await client.write(data)


async def serve(role, url, port):
    async with connect(BusSettings(redis_url=url)) as bus:
        shards = [keys.shard(number) for number in range(bus.shards)]
        if role == "model":
            await asyncio.gather(*(hop(bus, [s.plays], s.model_cursor, s.forecasts) for s in shards))
        elif role == "monitor":
            hub = hop(bus, [s.changes for s in shards], keys.HUB_CURSOR, keys.UPDATES)
            await asyncio.gather(hub, *(hop(bus, [s.forecasts], s.monitor_cursor, s.changes) for s in shards))
        else:
            await gateway(bus, int(port))


if __name__ == "__main__":
    run_service(sys.argv[1], serve(*sys.argv[1:]))

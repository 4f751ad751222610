"""Streams as aiohttp's documentation would have them: a queue and a task for each client.

It reads and encodes each update's ticker line once with our code, on uvloop, without compression.
"""

import asyncio
import sys
from contextlib import contextmanager

from aiohttp import WSMsgType, web

from winprob_services.bus.connection import connect
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.process import run_service
from winprob_services.gateway.state.view import History, View
from winprob_services.gateway.stream.events import game_change
from winprob_services.gateway.stream.reader import Reader
from winprob_services.web.listen import bind, listening
from winprob_services.web.settings import WebSettings

queues = set()


@contextmanager
def subscription():
    queues.add(queue := asyncio.Queue())
    try:
        yield queue
    finally:
        queues.remove(queue)


async def stream(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with subscription() as queue:
        await response.prepare(request)
        await response.write(b"event: snapshot\ndata: {}\n\n")
        while True:
            sse, _ = await queue.get()
            await response.write(sse)


async def websocket(request):
    response = web.WebSocketResponse(compress=False)
    with subscription() as queue:
        await response.prepare(request)
        await response.send_str('{"event":"snapshot"}')
        while True:
            _, text = await queue.get()
            await response.send_frame(text, WSMsgType.TEXT)


async def main(redis_url, port):
    app = web.Application()
    app.add_routes([web.get("/api/v1/stream", stream), web.get("/api/v1/ws", websocket)])
    async with connect(BusSettings(redis_url=redis_url)) as bus:
        reader = Reader(bus, 0, await View(History(bus), 0).position())
        async with listening(app, bind(WebSettings(port=int(port)), "gateway")):
            while True:
                for update in await reader.next():
                    event = game_change(update, False).event.ticker
                    encoded = event.sse, b'{"event":"ticker","id":%d,"data":%b}' % (event.number, event.json)
                    for queue in queues:
                        queue.put_nowait(encoded)


if __name__ == "__main__":
    run_service("peer", main(*sys.argv[1:]))

"""The floor of any fan-out: one system call for each client, and nothing else.

It takes no notice of a client that is slow or gone, and its handshake is only enough for the benchmark.
"""

import os
import socket
import sys
from collections import deque
from itertools import repeat
from threading import Thread

from winprob_services.bus.connection import connect
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.process import run_service
from winprob_services.gateway.state.view import History, View
from winprob_services.gateway.stream.audience import Wire
from winprob_services.gateway.stream.events import game_change
from winprob_services.gateway.stream.reader import Reader

clients = {Wire.SSE: [], Wire.WEBSOCKET: []}


def accept(listener):
    while True:
        client, _ = listener.accept()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if request := client.recv(4096):
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nsnapshot")
        if b"/api/" in request:
            clients[Wire.WEBSOCKET if b"Upgrade" in request else Wire.SSE].append(client.detach())
        client.close()


async def main(redis_url, port):
    async with connect(BusSettings(redis_url=redis_url)) as bus:
        reader = Reader(bus, 0, await View(History(bus), 0).position())
        Thread(target=accept, args=[socket.create_server(("127.0.0.1", int(port)))], daemon=True).start()
        while True:
            for update in await reader.next():
                event = game_change(update, False).event.ticker
                for wire, descriptors in clients.items():
                    deque(map(os.write, descriptors, repeat(wire.pack([event]))), maxlen=0)


if __name__ == "__main__":
    run_service("floor", main(*sys.argv[1:]))

"""Encode once, write many: the stream clients of one channel, grouped by what they asked for."""

import asyncio
import struct
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, json

from winprob_services.bus.updates import UpdateKind
from winprob_services.gateway.metrics import Metrics
from winprob_services.gateway.queries import AlertFilter

MAX_UNSENT_BYTES = 4 * 2**20
MAX_SWEEPS_BEHIND = 3

EventName = Literal["snapshot", "game", "alert", "calibration", "heartbeat"]


class Subscription(AlertFilter, frozen=True, kw_only=True):
    events: Annotated[tuple[UpdateKind, ...], Meta(description="By default, all three.")] = ()


class Event:
    """Its data is made and encoded only if somebody wants it."""

    def __init__(
        self,
        name: EventName,
        number: int,
        data: Callable[[], object],
        concerns: Callable[[Subscription], bool] | None = None,
    ) -> None:
        self.name = name
        self.number = number
        self.data = data
        self._concerns = concerns

    def is_for(self, subscription: Subscription) -> bool:
        if self._concerns is None:
            return True
        return (not subscription.events or self.name in subscription.events) and self._concerns(subscription)

    @cached_property
    def json(self) -> bytes:
        return json.encode(self.data())

    @cached_property
    def sse(self) -> bytes:
        return b"id: %d\nevent: %b\ndata: %b\n\n" % (self.number, self.name.encode(), self.json)

    @cached_property
    def websocket(self) -> bytes:
        """A whole text frame (RFC 6455, 5.2). aiohttp would frame it again for every client."""
        text = b'{"event":"%b","id":%d,"data":%b}' % (self.name.encode(), self.number, self.json)
        if (size := len(text)) < 126:
            return struct.pack("!BB", 0x81, size) + text
        if size < 2**16:
            return struct.pack("!BBH", 0x81, 126, size) + text
        return struct.pack("!BBQ", 0x81, 127, size) + text


class Wire(Enum):
    SSE = auto()
    SSE_UNCHUNKED = auto()  # HTTP/1.0, which nginx speaks to its upstreams by default.
    WEBSOCKET = auto()

    def pack(self, events: Sequence[Event]) -> bytes:
        if self is Wire.WEBSOCKET:
            return b"".join([event.websocket for event in events])
        text = b"".join([event.sse for event in events])
        return b"%x\r\n%b\r\n" % (len(text), text) if text and self is Wire.SSE else text


class Audience:
    """Writes go straight to the transports and never wait, so a slow client holds up nobody."""

    def __init__(self, metrics: Metrics) -> None:
        self._groups: dict[tuple[Subscription, Wire], set[asyncio.Transport]] = {}
        self._behind: Counter[asyncio.Transport] = Counter()
        self._largest_write = 0  # Lately. A healthy client may still be reading it.
        self._metrics = metrics

    def __bool__(self) -> bool:
        return bool(self._groups)

    def subscriptions(self) -> Iterator[Subscription]:
        return (subscription for subscription, _ in self._groups)

    def join(
        self, subscription: Subscription, wire: Wire, client: asyncio.Transport, first: Sequence[Event]
    ) -> None:
        self._groups.setdefault((subscription, wire), set()).add(client)
        self._write({client}, wire.pack(first))

    def leave(self, subscription: Subscription, wire: Wire, client: asyncio.Transport) -> None:
        group = self._groups.get((subscription, wire), set())
        group.discard(client)
        if not group:
            self._groups.pop((subscription, wire), None)

    def send(self, events: Sequence[Event]) -> None:
        self.send_each(lambda subscription: [event for event in events if event.is_for(subscription)])

    def send_each(self, events_for: Callable[[Subscription], Sequence[Event]]) -> None:
        for (subscription, wire), clients in self._groups.items():
            if events := events_for(subscription):
                self._write(clients, wire.pack(events))

    def sweep(self) -> None:
        """Drop the clients that have been behind at several sweeps running: what they show is not live."""
        clients = (client for group in self._groups.values() for client in group if not client.is_closing())
        self._behind = Counter({c: self._behind[c] + 1 for c in clients if c.get_write_buffer_size()})
        for client, sweeps in self._behind.items():
            if sweeps >= MAX_SWEEPS_BEHIND:
                self._drop(client)
        if not self._behind:
            self._largest_write = 0

    def close(self) -> None:
        for group in self._groups.values():
            for client in group:
                client.close()

    def _write(self, clients: set[asyncio.Transport], data: bytes) -> None:
        self._largest_write = max(self._largest_write, len(data))
        most = MAX_UNSENT_BYTES + self._largest_write
        for client in clients:
            if client.is_closing():
                continue
            if client.get_write_buffer_size() > most:
                self._drop(client)
            else:
                client.write(data)

    def _drop(self, client: asyncio.Transport) -> None:
        client.abort()
        self._metrics.dropped.inc()

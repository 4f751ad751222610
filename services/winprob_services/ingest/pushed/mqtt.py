"""Plays from an MQTT broker, acknowledged only once Redis has committed them."""

import asyncio
from contextlib import suppress
from zlib import crc32

import aiomqtt

from winprob.errors import InputError
from winprob_services.bus.messages.inputs import GameInput
from winprob_services.bus.mqtt import Broker
from winprob_services.bus.replicas import share
from winprob_services.ingest.polled.fetching import Backoff, FeedError
from winprob_services.ingest.pushed.translation import Pushes
from winprob_services.ingest.sender import Sender, patiently
from winprob_services.ingest.settings import IngestSettings

DEFAULT_TOPIC = "winprob/plays/#"
RECONNECT_S = 0.2
MOST_AT_ONCE = 200


async def subscribe(sender: Sender, settings: IngestSettings, url: str) -> None:
    """A broker gives a session to one client at a time, so one replica holds it and the others stand by."""
    subscriber = Subscriber(sender, Broker.from_url(url, settings.mqtt_password))
    await share(sender.context.bus, f"ingest:{subscriber.broker}:{subscriber.session}", [subscriber.run])


class Subscriber:
    def __init__(self, sender: Sender, broker: Broker) -> None:
        self.broker = broker
        self._topic = broker.topic or DEFAULT_TOPIC
        self.session = broker.client_id or f"winprob-in-{crc32(self._topic.encode()):08x}"
        self._sender = sender
        self._pushes = Pushes(sender)

    async def run(self) -> None:
        backoff = Backoff(self._sender, str(self.broker), RECONNECT_S)
        while True:
            try:
                await self._listen(backoff)
            except aiomqtt.MqttError as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None  # The goodbye to the broker failed.
                await backoff.failed(FeedError("connection", str(error)))

    async def _listen(self, backoff: Backoff) -> None:
        client = self.broker.client(self.session)
        # aiomqtt would acknowledge a message on arrival, and has no public way to put that off.
        paho = client._client
        paho.manual_ack_set(True)
        async with client:
            if (await client.subscribe(self._topic, qos=1))[0] not in (0, 1):
                raise aiomqtt.MqttError(f"the broker refused the subscription to {self._topic}")
            backoff.succeeded()
            async for first in client.messages:
                waiting = min(len(client.messages), MOST_AT_ONCE)
                batch = [first, *[await anext(client.messages) for _ in range(waiting)]]
                await self._commit([message for message in batch if message.payload])
                for message in batch:
                    paho.ack(message.mid, message.qos)
                backoff.succeeded()

    async def _commit(self, batch: list[aiomqtt.Message]) -> None:
        """What is refused goes to the rejected stream, since MQTT has no way to answer the sender."""
        translated = [await self._translate(message) for message in batch]
        with suppress(InputError):
            return await self._sender.send([each for messages in translated for each in messages])
        for message, messages in zip(batch, translated, strict=True):
            try:
                await self._sender.send(messages)
            except InputError as error:
                await self._refuse(message, error)
        return None

    async def _translate(self, message: aiomqtt.Message) -> list[GameInput]:
        await self._sender.record("plays", "", message.payload)
        try:
            return (await patiently(lambda: self._pushes.plays(message.payload))).messages
        except InputError as error:
            await self._refuse(message, error)
            return []

    async def _refuse(self, message: aiomqtt.Message, error: InputError) -> None:
        await self._sender.reject(f"MQTT topic {message.topic.value[:100]}: {error}", message=message.payload)

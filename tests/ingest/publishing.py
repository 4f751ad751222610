"""Sending plays to ingest through a broker."""

import json

from tests.feeds.providers import NBA_ID, made_up_game
from tests.ingest.ingesting import as_pushed
from tests.mosquitto import Mosquitto, mosquitto  # noqa: F401
from tests.stack import eventually
from winprob_services.bus.mqtt import Broker

TOPIC = "winprob/plays/arena"


async def publish(broker, *messages):
    """Return once the broker has acknowledged them."""
    async with Broker.from_url(broker.url()).client() as client:
        for message in messages:
            await client.publish(TOPIC, message if isinstance(message, bytes) else json.dumps(message), qos=1)


async def subscribed(stack, broker):
    """The broker keeps nothing for a session until its first subscription."""

    async def heard():
        await publish(broker, as_pushed(made_up_game())[0])
        return await stack.ticker(NBA_ID)

    await eventually(heard)

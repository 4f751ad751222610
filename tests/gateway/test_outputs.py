"""The settings that name receivers, and MQTT out against a real broker."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from tests.gateway.delays import COLLAPSE
from tests.gateway.serving import begin, gateway_on, play
from tests.mosquitto import mosquitto  # noqa: F401
from tests.needs import command
from tests.services.games import GAME, made_up, message
from tests.stack import PATIENCE_S, eventually, started
from winprob.errors import InputError
from winprob_services.bus.hiding import set_hidden
from winprob_services.bus.messages.inputs import Delete
from winprob_services.bus.mqtt import Broker
from winprob_services.gateway.outputs import mqtt as mqtt_out
from winprob_services.gateway.outputs.receivers import receivers
from winprob_services.gateway.settings import GatewaySettings
from winprob_services.model.settings import ModelSettings


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"webhooks": ("http://127.0.0.1/hush",)}, "needs --webhook-secret"),
        ({"webhooks": ("ftp://127.0.0.1/hush",)}, "http:// or https://"),
        ({"webhooks": ("http://127.0.0.1/hush#delay=999",)}, "delay must be from 0 to 300, not 999"),
        ({"mqtt_out": ("mqtt://me:hush@127.0.0.1/a/+",)}, "wildcard"),
        ({"mqtt_out": ("mqtt://me:1#hush=1@127.0.0.1",)}, "%23"),
        ({"mqtt_out": ("tcp://me:hush@127.0.0.1",)}, "an MQTT URL is"),
    ],
)
def test_a_bad_receiver_is_refused_without_quoting_it(settings, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        receivers(GatewaySettings(**settings))
    assert "hush" not in str(refusal.value)


@asynccontextmanager
async def subscribed(broker):
    """What a subscriber holds: the latest message of each topic, and every alert."""
    held, alerts = {}, []

    async def listen():
        async for one in client.messages:
            topic = one.topic.value.removeprefix("tv/")
            if topic == "alerts":
                alerts.append(json.loads(one.payload))
            elif one.payload:
                held[topic] = json.loads(one.payload)
            else:
                held.pop(topic, None)

    async with Broker.from_url(broker.url()).client() as client:
        await client.subscribe("tv/#", qos=1, timeout=PATIENCE_S)
        task = asyncio.create_task(listen())
        try:
            yield held, alerts
        finally:
            task.cancel()


async def test_mqtt_holds_each_game_and_carries_alerts(clock, stack, mosquitto):  # noqa: F811
    settings = GatewaySettings(mqtt_out=(mosquitto.url("tv") + "#kind=collapse",))
    topic = f"games/{GAME}"
    await begin(stack, made_up(1, "other"), 3)
    async with subscribed(mosquitto) as (held, alerts):
        async with gateway_on(stack.bus, settings) as gateway:
            await begin(stack, COLLAPSE, 3)
            await eventually(lambda: held.get(topic, {}).get("rows") == 3 and "status" in held)
            assert (held[topic], held["status"]["stale"]) == (await gateway.get(topic), False)
            await stack.send(message(Delete, ["2"]))
            await eventually(lambda: len(alerts) == 2)
            assert [alert["status"] for alert in alerts] == ["raised", "retracted"]
            clock.now += 20
            await eventually(lambda: held[topic]["stale"])
        await eventually(lambda: held["status"] == {"stale": True, "age_s": None})

        await set_hidden(stack.bus, await stack.ticker(GAME), True)
        async with gateway_on(stack.bus, settings):
            await eventually(lambda: topic not in held)
    async with subscribed(mosquitto) as (held, _):
        await eventually(lambda: held.keys() == {"status", "games/other"})


async def test_mqtt_catches_up_when_the_broker_returns(stack, mosquitto, monkeypatch):  # noqa: F811
    subscriber_first, run = asyncio.Lock(), mqtt_out._Connection.run

    async def run_in_turn(connection):
        async with subscriber_first:
            pass
        await run(connection)

    monkeypatch.setattr(mqtt_out._Connection, "run", run_in_turn)
    async with gateway_on(stack.bus, GatewaySettings(mqtt_out=(mosquitto.url("tv"),))) as gateway:
        await begin(stack, COLLAPSE, 2)
        await eventually(lambda: gateway.metric("deliveries_total", output="mqtt", outcome="sent"))
        await subscriber_first.acquire()
        mosquitto.kill()
        await play(stack, COLLAPSE, 2)
        mosquitto.start()
        async with subscribed(mosquitto) as (held, alerts):
            subscriber_first.release()
            await eventually(lambda: held.get(f"games/{GAME}", {}).get("status") == "final")
            await eventually(lambda: {"collapse", "peaked_and_lost"} <= {alert["kind"] for alert in alerts})


async def test_the_broker_flags_a_gateway_that_was_killed(stack, redis_url, mosquitto):  # noqa: F811
    async def is_fresh():
        await stack.settle()
        return held.get("status", {}).get("stale") is False

    arguments = command("gateway", "--port", 0, "--redis-url", redis_url, "--mqtt-out", mosquitto.url("tv"))
    await stack.settle()
    async with subscribed(mosquitto) as (held, _):
        with started(arguments) as process:
            await eventually(is_fresh)
            process.kill()
            await eventually(lambda: held["status"] == {"stale": True, "age_s": None})


async def test_mqtt_holds_only_the_leagues_that_are_asked_for(stack, mosquitto):  # noqa: F811
    await stack.restart(ModelSettings(model="brownian"))
    await begin(stack, made_up(1), 3)
    await begin(stack, made_up(2, "club", league="fiba"), 3)
    settings = GatewaySettings(mqtt_out=(mosquitto.url("tv") + "#league=fiba",))
    async with subscribed(mosquitto) as (held, _), gateway_on(stack.bus, settings):
        await eventually(lambda: "games/club" in held)
        await play(stack, made_up(2, "club", league="fiba"), 3, 4)
        await eventually(lambda: held["games/club"]["rows"] == 4)
        assert (held["games/club"]["league"], f"games/{GAME}" in held) == ("fiba", False)


async def test_mqtt_carries_only_alerts_that_are_rare_enough(stack, mosquitto):  # noqa: F811
    await begin(stack, COLLAPSE, 3)
    common, rare = sorted(await stack.announcements(), key=lambda alert: alert.rarity)
    assert common.rarity < rare.rarity
    await stack.send(message(Delete, ["2", "3"]))
    settings = GatewaySettings(mqtt_out=(mosquitto.url("tv") + f"#min_rarity={rare.rarity}",))
    async with subscribed(mosquitto) as (_, alerts), gateway_on(stack.bus, settings):
        await eventually(lambda: len(alerts) >= 2)
    assert [(one["id"], one["status"]) for one in alerts] == [(rare.id, "raised"), (rare.id, "retracted")]

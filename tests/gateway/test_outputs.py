"""Webhooks and MQTT out, against receivers of the tests' own."""

import asyncio
import base64
import hashlib
import hmac
import json
import socket
import time
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from msgspec.structs import replace

from tests.gateway.serving import begin, gateway_on, play
from tests.gateway.test_delay import COLLAPSE
from tests.mosquitto import mosquitto  # noqa: F401
from tests.needs import command
from tests.services.games import DETAILS, GAME, made_up, message
from tests.stack import PATIENCE_S, eventually, free_port, started
from winprob.errors import InputError
from winprob_services.bus import keys
from winprob_services.bus.inputs import Control, Delete
from winprob_services.bus.mqtt import Broker
from winprob_services.gateway import announcements, mqtt_out
from winprob_services.gateway.receivers import receivers
from winprob_services.gateway.settings import GatewaySettings
from winprob_services.web.listen import listening

SECRET = "signing-secret"


class Receiver:
    """It answers each path with the statuses in `answers`, then with 200. /hang never answers."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.answers = {}
        self.posts = []

    async def handle(self, request):
        self.posts.append((request.path, request.headers, await request.read()))
        if request.path == "/hang":
            await asyncio.Future()
        statuses = self.answers.get(request.path)
        return web.Response(status=statuses.pop(0) if statuses else 200, headers={"Location": "/moved"})

    def got(self, path):
        return [json.loads(body) for to, _, body in self.posts if to == path]

    async def wait(self, path, count):
        await eventually(lambda: len(self.got(path)) >= count)
        return self.got(path)

    def settings(self, *paths):
        return GatewaySettings(webhooks=tuple(self.url + path for path in paths), webhook_secret=SECRET)


@pytest.fixture
async def receiver(monkeypatch):
    monkeypatch.setattr(announcements, "FIRST_RETRY_S", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        receiver, app = Receiver(listener.getsockname()[1]), web.Application()
        app.router.add_post("/{path:.*}", receiver.handle)
        async with listening(app, listener):
            yield receiver


async def test_a_webhook_is_signed_and_retried_in_order_under_one_id(stack, receiver, caplog):
    receiver.answers["/secret-path"] = [500, 307, 429]
    settings = receiver.settings("/secret-path#kind=collapse", "/hang", "/others#team=BOS")
    settings = GatewaySettings(
        webhooks=(*settings.webhooks, f"http://127.0.0.1:{free_port()}/secret-path"), webhook_secret=SECRET
    )
    async with gateway_on(stack.bus, settings):
        await begin(stack, COLLAPSE, 3)
        await stack.send(message(Delete, ["2"]))
        alerts = await receiver.wait("/secret-path", 5)
    assert [alert["status"] for alert in alerts] == ["raised"] * 4 + ["retracted"]
    assert not receiver.got("/others") and not receiver.got("/moved")
    ids = []
    for _, headers, body in (post for post in receiver.posts if post[0] == "/secret-path"):
        signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
        digest = hmac.new(SECRET.encode(), signed, hashlib.sha256).digest()
        assert headers["Webhook-Signature"] == "v1," + base64.b64encode(digest).decode()
        ids.append(headers["Webhook-Id"])
    assert len(set(ids[:4])) == 1 and ids[4] != ids[0]
    assert "trying again" in caplog.text and "secret" not in caplog.text


async def test_an_alert_that_is_refused_does_not_block_the_next(stack, receiver):
    receiver.answers["/a"] = [400] * 3
    async with gateway_on(stack.bus, receiver.settings("/a#kind=collapse")) as gateway:
        await begin(stack, COLLAPSE, 3)
        await stack.send(message(Delete, ["2"]))
        assert (await receiver.wait("/a", 4))[3]["status"] == "retracted"
        assert gateway.metric("deliveries_total", output="webhook", outcome="abandoned") == 1


async def test_a_restart_neither_loses_nor_repeats_alerts(clock, stack, receiver):
    settings = receiver.settings("/a#kind=collapse")

    async def all_recorded():
        [(last, _)] = await stack.bus.redis.xrevrange(keys.ANNOUNCEMENTS, count=1)
        return await stack.bus.redis.hvals(keys.DELIVERED) == [last]

    async with gateway_on(stack.bus, settings):
        await begin(stack, COLLAPSE, 3)
        await eventually(all_recorded)
    await stack.send(message(Delete, ["2"]))
    clock.now += 3600
    async with gateway_on(stack.bus, settings):
        await eventually(all_recorded)
    assert [alert["status"] for alert in receiver.got("/a")] == ["raised", "retracted"]


async def test_two_gateways_share_the_deliveries(stack, receiver):
    settings = receiver.settings("/a#kind=collapse", "/b#kind=collapse")
    async with gateway_on(stack.bus, settings), gateway_on(stack.bus, settings):
        roll = keys.replicas("gateway")

        async def both_signed_in_since(then):
            times = [at for _, at in await stack.bus.redis.zrange(roll, 0, -1, withscores=True)]
            return len(times) == 2 and min(times) > then and max(times)

        await eventually(lambda: both_signed_in_since(0))
        met = await both_signed_in_since(0)
        met = await eventually(lambda: both_signed_in_since(met))
        await eventually(lambda: both_signed_in_since(met))
        await begin(stack, COLLAPSE, 3)
        await stack.send(message(Delete, ["2"]))
        for path in ("/a", "/b"):
            assert [alert["status"] for alert in await receiver.wait(path, 2)] == ["raised", "retracted"]


async def test_a_delayed_webhook_waits_and_a_hidden_games_alerts_are_not_sent(stack, receiver):
    await begin(stack, COLLAPSE, 3)
    await stack.send(message(Control, hidden=True))
    await begin(stack, COLLAPSE._replace(details=replace(DETAILS, game_id="other")), 3)
    async with gateway_on(stack.bus, receiver.settings("/a#kind=collapse&delay=1.5")):
        [alert] = await receiver.wait("/a", 1)
        assert alert["game_id"] == "other"
        assert time.time() >= alert["at"] + 1.5


async def test_a_slack_body_is_text_and_says_what_a_viewer_must_know(stack, receiver):
    details = replace(DETAILS, home="<!channel> & *co*", home_spread=None, origin="simulated")
    async with gateway_on(
        stack.bus, GatewaySettings(webhooks=(f"{receiver.url}/s#format=slack&kind=collapse",))
    ):
        await begin(stack, COLLAPSE._replace(details=details), 3)
        await stack.send(message(Delete, ["2"]))
        raised, retracted = await receiver.wait("/s", 2)
    assert raised["text"].startswith("[SIMULATED] [NO SPREAD] &lt;!channel&gt; &amp; *co* fell under 50%")
    assert "<" not in raised["text"] and raised["mrkdwn"] is False
    assert "Retracted: " in retracted["text"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"webhooks": ("http://127.0.0.1/hush",)}, "needs --webhook-secret"),
        ({"webhooks": ("ftp://127.0.0.1/hush",)}, "http:// or https://"),
        ({"webhooks": ("http://127.0.0.1/hush#delay=999",)}, "delay cannot be"),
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

        await stack.send(message(Control, hidden=True))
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

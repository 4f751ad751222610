"""Plays from a real Mosquitto."""

import logging
import os
import signal

import aiohttp

from tests.feeds.providers import NBA_ID, made_up_game
from tests.ingest.ingesting import as_pushed, clean_rows, essentials, ingesting, ticker_when
from tests.ingest.publishing import TOPIC, publish, subscribed
from tests.mosquitto import Mosquitto, mosquitto  # noqa: F401
from tests.needs import command
from tests.stack import eventually, free_port, started


async def assert_whole(stack):
    await ticker_when(stack, NBA_ID, status="final", rows=len(made_up_game().plays))
    assert essentials(await stack.rows(NBA_ID)) == essentials(clean_rows(*made_up_game()))


async def test_tls_a_password_and_a_bad_message_among_good_ones(stack, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    _, *plays = as_pushed(made_up_game())
    with Mosquitto(tmp_path, password="p@ss/w#rd", tls=True) as broker:
        async with ingesting(stack.bus, broker.url("winprob/+/#")) as ingest:
            await subscribed(stack, broker)
            await publish(broker, *plays[:5], b"\xff", plays[5] | {"clock": -1}, plays[5:])
            await assert_whole(stack)
        assert ingest.metric("rejected_total", source="mqtt") == 2
        assert f"MQTT topic {TOPIC}: `clock` must be a number from 0 to" in (await stack.rejected())[1]

        for wrong in (broker.url().replace("p%40ss", "wrong"), broker.url().partition("?")[0]):
            async with ingesting(stack.bus, wrong) as ingest:
                await eventually(
                    lambda ingest=ingest: ingest.metric("errors_total", source="mqtt", cause="connection")
                )
    assert "Not authorized" in caplog.text
    assert "certificate verify failed" in caplog.text
    assert "w#rd" not in caplog.text
    assert "w%23rd" not in caplog.text


async def test_killing_ingest_or_the_broker_loses_no_acknowledged_play(stack, redis_url, mosquitto):  # noqa: F811
    _, *plays = as_pushed(made_up_game())
    arguments = command("ingest", mosquitto.url(), "--port", port := free_port(), "--redis-url", redis_url)
    same_replica = os.environ | {"WINPROB_REPLICA": "one"}
    with started(arguments, env=same_replica) as process:
        await subscribed(stack, mosquitto)
        await publish(mosquitto, *plays[:100])
        await ticker_when(stack, NBA_ID, rows=100)
        # Ingest is handed these but cannot commit them, and dies holding them.
        await stack.bus.redis.config_set("maxmemory", 1)
        await publish(mosquitto, *plays[100:150])
        await eventually(lambda: pushed_back(port))
        process.kill()
    await stack.bus.redis.config_set("maxmemory", 0)
    await publish(mosquitto, *plays[150:200])
    with started(arguments, env=same_replica) as process:
        await ticker_when(stack, NBA_ID, rows=200)
        # Now the broker dies while they are unacknowledged.
        process.send_signal(signal.SIGSTOP)
        await publish(mosquitto, *plays[200:300])
        await publish(mosquitto)  # By its next connection, the broker has saved.
        mosquitto.kill()
        mosquitto.start()
        process.send_signal(signal.SIGCONT)
        await publish(mosquitto, *plays[300:])
        await assert_whole(stack)
    assert process.returncode == 0


async def pushed_back(port):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as response:
        return 'winprob_ingest_pushed_back_total{source="mqtt"}' in await response.text()


async def test_one_replica_holds_the_session_and_another_takes_it_over(stack, mosquitto):  # noqa: F811
    _, *plays = as_pushed(made_up_game())
    async with ingesting(stack.bus, mosquitto.url()):
        await subscribed(stack, mosquitto)
        async with ingesting(stack.bus, mosquitto.url()):
            await publish(mosquitto, *plays[:200])
            await ticker_when(stack, NBA_ID, rows=200)
        await publish(mosquitto, *plays[200:])
        await assert_whole(stack)

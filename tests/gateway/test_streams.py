import asyncio
import random
import socket
import subprocess
from unittest.mock import ANY

import pytest
from msgspec.structs import replace

from tests.gateway.delays import COLLAPSE
from tests.gateway.serving import begin, gateway_on, play
from tests.services.games import GAME, made_up, message
from tests.stack import eventually, free_port, stack_on, started, valkey_program
from winprob.game.details import Game
from winprob.game.plays import Play
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import connect
from winprob_services.bus.messages.inputs import Delete, Put
from winprob_services.bus.settings import BusSettings
from winprob_services.gateway.stream import audience, channel, channels, reader
from winprob_services.monitor.hub import board


@pytest.mark.parametrize("wire", ["sse", "ws"])
async def test_a_snapshot_and_its_splices_rebuild_the_timeline(stack, gateway, wire):
    await begin(stack, game := made_up(1), 10)
    rows = await gateway.get(f"games/{GAME}/timeline")
    async with getattr(gateway, wire)() as stream:
        first = await stream.next()
        assert (first.event, first.data["games"]) == ("snapshot", await gateway.get("games"))
        await play(stack, game, 10, 11)
        await play(stack, game, 11, 30)
        await stack.send(message(Put, [replace(game.plays[3], points=3, value=3, text="a\nb")]))
        await stack.send(message(Delete, [game.plays[29].play_id]))
        for number in range(1, 5):
            heard = await stream.next("game")
            assert heard.id >= first.id + number
            [splice] = heard.data["splices"]
            rows[splice["start"] :] = splice["rows"]
        assert rows == await gateway.get(f"games/{GAME}/timeline")
        assert heard.data["game"] == await gateway.get(f"games/{GAME}")
        await play(stack, game, 30)
        assert (await stream.next("calibration")).data["pool"] == "real"
    await eventually(lambda: gateway.metric("stream_clients") == 0)


async def test_a_correction_that_moves_nothing_else_stores_and_sends_one_row(stack, gateway):
    await begin(stack, game := made_up(1, possession_s=30), 200)
    async with gateway.sse("splices=bounded") as bounded, gateway.sse() as whole:
        await bounded.next("snapshot")
        await whole.next("snapshot")
        await stack.send(message(Put, [replace(game.plays[4], text="corrected")]))
        [short], [long] = [(await stream.next("game")).data["splices"] for stream in (bounded, whole)]
    assert (short["start"], short["end"], [row["text"] for row in short["rows"]]) == (4, 5, ["corrected"])
    assert long == {"forecaster": short["forecaster"], "start": 4, "rows": None}
    [changes] = await timelines.RECORDS.read(stack.bus, [stack.bus.keys_of(GAME).timeline(GAME)])
    assert [len(replace.rows) for replace in changes[-1].replacements] == [1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("splices", ["whole", "bounded"])
async def test_any_corrections_leave_a_client_with_the_stored_timeline(stack, gateway, splices, seed):
    draw, (details, plays) = random.Random(seed), made_up(seed)
    await begin(stack, Game(details, plays), 40)
    rows, ends = await gateway.get(f"games/{GAME}/timeline"), 0

    def correction():
        one = draw.choice(plays[:40])
        aside = Play(f"x{one.play_id}", one.period, one.clock, "other", sequence=one.sequence + 0.5)
        put = draw.choice([replace(one, text=f"{draw.random()}"), aside, replace(one, team="away")])
        return message(Put, [put]) if draw.random() < 0.8 else message(Delete, [aside.play_id, one.play_id])

    async with gateway.sse(f"splices={splices}") as stream:
        [shown] = (await stream.next("snapshot")).data["games"]
        for _ in range(25):
            await stack.send(*(correction() for _ in range(draw.choice((1, 1, 3)))))
            while shown["version"] < (await stack.ticker(GAME)).version:
                heard = (await stream.next("game")).data
                shown = heard["game"]
                for splice in heard["splices"]:
                    rows[splice["start"] : splice.get("end")] = splice["rows"]
                    ends += "end" in splice
            assert rows == await gateway.get(f"games/{GAME}/timeline")
            assert [row["play_id"] for row in rows] == [row.play_id for row in await stack.rows(GAME)]
    assert bool(ends) == (splices == "bounded")


async def test_each_client_gets_only_what_it_asked_for(stack, gateway):
    async with gateway.sse("team=heat") as heat, gateway.ws("events=alert&kind=collapse") as collapses:
        assert [(await stream.next()).data["games"] for stream in (heat, collapses)] == [[], []]
        await begin(stack, COLLAPSE, 3)
        await stack.send(message(Delete, ["2"]))
        await begin(stack, made_up(1, "other", home="MIA"), 2)
        assert (await heat.next()).data["game"]["game_id"] == "other"
        raised, retracted = [(await collapses.next()).data for _ in range(2)]
        assert (raised["kind"], raised["status"]) == ("collapse", "raised")
        assert (retracted["id"], retracted["status"]) == (raised["id"], "retracted")


async def test_backfilled_alerts_are_listed_but_not_announced(stack, gateway):
    async with gateway.sse() as stream:
        await stream.next()
        await stack.replay(COLLAPSE, is_backfill=True)
        await stack.replay(made_up(1, "whole"), is_backfill=True)
        heard = await stream.until(lambda heard: heard.event == "calibration")
    assert "alert" not in [one.event for one in heard]
    assert await gateway.get("alerts")


async def test_a_client_resumes_on_another_gateway_with_no_gap(stack, gateway, monkeypatch):
    monkeypatch.setattr(channel, "BATCH", 3)
    game = made_up(1)
    async with gateway.sse() as steady:
        await begin(stack, game, 2)
        await steady.next("snapshot")
        left_at = (await steady.next("game")).id
        for place in range(2, 20):
            await play(stack, game, place, place + 1)

        async def go_on():
            for place in range(20, 30):
                await play(stack, game, place, place + 1)
            await play(stack, game, 30)

        async with gateway_on(stack.bus) as other, asyncio.TaskGroup() as tasks:
            tasks.create_task(go_on())
            header = {"Last-Event-ID": str(left_at)}
            async with other.sse("last_id=0", header) as sse, other.ws(f"last_id={left_at}") as ws:
                assert await sse.until_final() == await ws.until_final() == await steady.until_final()


async def test_an_id_that_cannot_be_resumed_from_gives_a_snapshot(stack, gateway):
    await begin(stack, game := made_up(1), 2)
    await play(stack, game, 2, 3)
    async with gateway.sse() as stream:
        heard = await stream.next()
        while heard.id < 3:
            heard = await stream.next()
    await stack.bus.redis.xtrim(keys.UPDATES, maxlen=1, approximate=False)
    for last_id in ("1", "999", "x", "-1", "²"):
        async with gateway.sse(f"last_id={last_id}") as stream:
            assert (await stream.next()).data["games"][0]["rows"] == 3


async def test_a_gap_in_the_updates_forces_a_snapshot(stack, gateway, clock, monkeypatch):
    game, paused, read_after = made_up(1), asyncio.Lock(), reader.read_after

    async def pausing(*arguments, **options):
        async with paused:
            return await read_after(*arguments, **options)

    async with gateway.sse("delay=0.1") as stream:
        await stream.next()
        monkeypatch.setattr(reader, "read_after", pausing)
        async with paused:
            await begin(stack, game, 5)
            await stack.bus.redis.xtrim(keys.UPDATES, maxlen=1, approximate=False)
            clock.now += 1
        assert (await stream.next()).data["games"][0]["rows"] == 5
    assert gateway.metric("reloads_total") >= 1


async def test_streams_outlive_redis_and_notice_that_it_came_back_empty(tmp_path):
    port = free_port()
    arguments = [valkey_program(), "--bind", "127.0.0.1", "--port", port, "--dir", tmp_path, "--save", ""]
    with started(arguments, stdout=subprocess.DEVNULL) as server:
        async with (
            connect(BusSettings(redis_url=f"redis://127.0.0.1:{port}")) as bus,
            gateway_on(bus) as gateway,
            gateway.sse() as stream,
        ):
            async with stack_on(bus) as stack:
                await stack.replay(made_up(1))
            await stream.until_final()
            server.kill()
            server.wait()
            assert await gateway.get("games", 503) == {"error": "Redis is unavailable"}
            with started(arguments, stdout=subprocess.DEVNULL):
                await stream.until(lambda heard: heard.data.get("games") == [])
                async with stack_on(bus) as stack:
                    await stack.replay(made_up(2, "next"))
                await stream.until_final("next")
                async with gateway.sse("last_id=1") as resumed:  # An id from before means something else now.
                    assert [game["game_id"] for game in (await resumed.next("snapshot")).data["games"]] == [
                        "next"
                    ]


async def test_heartbeats_say_when_the_pipeline_is_stale(stack, gateway, clock, monkeypatch):
    monkeypatch.setattr(channels, "HEARTBEAT_S", 0.1)
    await begin(stack, made_up(1), 5)
    async with gateway.sse() as stream:
        assert (await stream.next("heartbeat")).data["stale"] is False
        clock.now += 20
        assert (await stream.next("snapshot")).data["games"][0]["display"]["marks"] == ["STALE"]
        assert (await stream.next("heartbeat")).data == {"stale": True, "age_s": pytest.approx(20, abs=1)}
        await stack.settle()
        assert (await stream.next("snapshot")).data["games"][0]["stale"] is False


async def test_a_game_that_leaves_the_board_leaves_tonight_but_can_be_named(stack, clock, monkeypatch):
    monkeypatch.setattr(board, "FEW_FINISHED", 1)
    monkeypatch.setattr(channels, "HEARTBEAT_S", 0.05)
    await stack.replay(made_up(1, "first"))
    async with gateway_on(stack.bus) as gateway, gateway.sse() as stream:
        await stream.next()
        await stack.replay(made_up(2, "second"))
        assert [game["game_id"] for game in (await stream.next("snapshot")).data["games"]] == ["second"]
        async with gateway.sse("game=first") as named:
            assert (await named.next()).data["games"] == [await gateway.get("games/first")]


async def deaf_client(gateway, request):
    """It asks for a stream, and never reads."""
    client, loop = socket.socket(), asyncio.get_running_loop()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.setblocking(False)
    await loop.sock_connect(client, ("127.0.0.1", gateway.port))
    await loop.sock_sendall(client, f"GET /api/v1/{request}\r\nHost: localhost\r\n\r\n".encode())
    return client


UPGRADE = (
    "ws HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg=="
)


@pytest.mark.parametrize("limit", ["bytes", "time"])
async def test_a_client_that_stops_reading_is_dropped_and_the_others_miss_nothing(
    stack, gateway, monkeypatch, limit
):
    if limit == "bytes":
        monkeypatch.setattr(audience, "MAX_UNSENT_BYTES", 2**17)
        monkeypatch.setattr(audience, "MAX_BEATS_BEHIND", 10**6)
    await begin(stack, game := made_up(1), 60)
    with await deaf_client(gateway, "stream HTTP/1.1"), await deaf_client(gateway, UPGRADE):
        async with gateway.sse() as stream:
            await stream.next()
            await eventually(lambda: gateway.metric("stream_clients") == 3)
            for count in range(20):
                plays = [replace(play, text=f"{count:500}") for play in game.plays[:60]]
                await stack.send(message(Put, plays))
                assert int((await stream.next("game")).data["game"]["text"]) == count
            if limit == "time":
                monkeypatch.setattr(channels, "HEARTBEAT_S", 0.1)
            await eventually(lambda: gateway.metric("stream_clients") == 1)
            assert gateway.metric("dropped_clients_total") == 2


async def test_an_http_1_0_client_gets_no_chunk_sizes(stack, gateway):
    incoming, outgoing = await asyncio.open_connection("127.0.0.1", gateway.port)
    outgoing.write(b"GET /api/v1/stream HTTP/1.0\r\n\r\n")
    await incoming.readuntil(b"\r\n\r\n")
    assert await incoming.readuntil(b"snapshot\n") == b"retry: 1000\n\nid: 0\nevent: snapshot\n"
    outgoing.close()


async def test_clients_hold_no_redis_connections(stack, gateway):
    before = len(await stack.bus.redis.client_list())
    clients = [await deaf_client(gateway, f"stream?delay={n % 2} HTTP/1.1") for n in range(200)]
    await eventually(lambda: gateway.metric("stream_clients") == 200)
    assert len(await stack.bus.redis.client_list()) < before + 20
    for client in clients:
        client.close()
    await eventually(lambda: gateway.metric("stream_clients") == 0)


async def test_the_snapshot_and_long_replies_come_by_a_compressed_request(stack, gateway):
    await begin(stack, made_up(1, "long"), 40)
    async with gateway.ws("game=long") as listener:
        await listener.until(lambda heard: heard.event == "game" or heard.data["games"])
    assert (await gateway.get("snapshot?game=long"))["games"][0]["game_id"] == "long"
    assert await gateway.get("snapshot?game=other") == {"games": [], "alerts": [], "stale": ANY}
    assert (await gateway.get("snapshot?game=long&delay=300"))["games"] == []
    small, plain = [
        await gateway.reply("games/long/timeline", {"Accept-Encoding": coding})
        for coding in ("gzip", "identity")
    ]
    assert small.body == plain.body
    assert small.content_length < plain.content_length / 5

"""Nothing in a delayed output gives the future away, and nothing hidden is shown at any delay."""

import asyncio
import datetime

import pytest
from msgspec.structs import replace

from tests.gateway.delays import COLLAPSE, everything, wait
from tests.gateway.serving import OPERATOR, begin, play
from tests.services.games import DETAILS, GAME, made_up, message
from tests.stack import eventually
from winprob_services.bus.messages.inputs import Delete, Describe, Put
from winprob_services.gateway.state import tonight as board


async def test_every_route_gives_exactly_what_it_gave_then(stack, gateway, clock):
    async def finish_another():
        await stack.replay(made_up(5, "earlier", date=datetime.date(2025, 1, 1)))

    steps = [
        finish_another,
        lambda: begin(stack, COLLAPSE, 2),
        lambda: play(stack, COLLAPSE, 2, 3),
        lambda: stack.replay(made_up(6, "later", date=datetime.date(2025, 1, 3), origin="simulated")),
        lambda: stack.send(message(Delete, ["2"])),  # The peak never happened, so its alerts are retracted.
        lambda: stack.send(message(Describe, replace(DETAILS, date=datetime.date(2024, 12, 1)), True)),
        lambda: play(stack, COLLAPSE, 3),
        lambda: stack.send(message(Put, [replace(COLLAPSE.plays[2], text="corrected")])),
    ]
    moments = [(clock.now, await everything(gateway, 0))]
    for step in steps:
        await wait(stack, gateway, clock, 8)
        await step()
        moments.append((clock.now, await everything(gateway, 0)))
    await wait(stack, gateway, clock, 8)
    assert {alert["status"] for alert in await gateway.get(f"alerts?game={GAME}")} >= {"retracted"}

    for at, then in moments:
        delay = round(clock.now - at - 4)
        assert await everything(gateway, delay) == then
        tonight = await gateway.get(f"games?tonight=true&delay={delay}")
        assert [game.version for game in await board.tonight(stack.bus, delay)] == [
            g["version"] for g in tonight
        ]
        async with gateway.sse(f"delay={delay}") as stream:
            snapshot = (await stream.next()).data
        assert snapshot["games"] == tonight
        announced = [alert for alert in await gateway.get(f"alerts?delay={delay}") if alert["announced"]]
        assert snapshot["alerts"] == announced


@pytest.mark.parametrize("connect", ["sse", "ws"])
async def test_a_delayed_stream_sends_each_update_when_its_time_comes(stack, gateway, clock, connect):
    await begin(stack, COLLAPSE, 2)
    await wait(stack, gateway, clock, 1)
    async with getattr(gateway, connect)("delay=0.2") as stream:
        assert (await stream.next()).data["games"][0]["rows"] == 2
        await play(stack, COLLAPSE, 2, 3)
        clock.now += 0.15
        await play(stack, COLLAPSE, 3)
        clock.now += 0.1
        assert (await stream.next()).data["game"]["rows"] == 3
        rest = asyncio.create_task(stream.until_final())
        await asyncio.sleep(0.5)
        assert not rest.done()
        clock.now += 0.2
        assert "collapse" in [heard.data.get("kind") for heard in await rest]


async def test_a_client_cannot_resume_its_way_past_the_delay(stack, gateway):
    await stack.replay(COLLAPSE)
    for last_id in (0, 1, 99):
        async with gateway.sse(f"delay=30&last_id={last_id}") as stream:
            first = await stream.next("snapshot", "heartbeat", "game", "alert")
            assert (first.id, first.data.get("games", [])) == (0, [])


async def test_a_hidden_game_leaves_every_output_at_once(stack, gateway, clock):
    await begin(stack, COLLAPSE, 3)
    await wait(stack, gateway, clock, 8)
    async with gateway.sse() as live, gateway.ws("delay=5") as delayed, gateway.sse(f"game={GAME}") as named:
        streams = (live, delayed, named)
        firsts = [await stream.next() for stream in streams]
        assert all(first.data["games"] and first.data["alerts"] for first in firsts)
        await gateway.control(hidden=True)
        await stack.settle()
        await stack.send(message(Put, [replace(COLLAPSE.plays[2], text="unseen")]))
        for stream in streams:
            assert (await stream.next()).data == {"games": [], "alerts": [], "stale": False}
        for delay, first in ((0, firsts[0]), (5, firsts[1])):
            for path, (status, body, *_) in (await everything(gateway, delay)).items():
                assert status == 404 or GAME.encode() not in body, path
            async with gateway.sse(f"delay={delay}&last_id={first.id}") as resumed:
                assert (await resumed.next()).data["games"] == []

        await gateway.get("control", 401)
        assert [game["hidden"] for game in await gateway.get("control", headers=OPERATOR)] == [True]
        await gateway.control(hidden=False)
        assert (await live.next("snapshot")).data["games"][0]["text"] == "unseen"
        await eventually(lambda: gateway.get("alerts"))

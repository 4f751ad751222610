"""`events=ticker`."""

import asyncio

import pytest
from msgspec.structs import replace

from tests.gateway.delays import COLLAPSE, wait
from tests.gateway.serving import begin, play
from tests.services.games import GAME, made_up, message
from winprob_services.bus.messages.inputs import Control
from winprob_services.gateway.stream import events


async def line(gateway, query=""):
    """What the game's own route says of the same things."""
    game = await gateway.get(f"games/{GAME}?{query}")
    texts = ("home", "away", "home_score", "away_score", "home_pct", "away_pct", "marks")
    return (
        {name: game[name] for name in ("game_id", "league", "status", "p_home", "ball", "stale")}
        | {name: game["display"][name] for name in texts}
        | {"status_text": game["display"]["status"]}
    )


@pytest.mark.parametrize("wire", ["sse", "ws"])
async def test_it_follows_its_games_through_a_hold_a_hide_and_an_outage(stack, gateway, clock, wire):
    await begin(stack, game := made_up(1), 10)
    async with getattr(gateway, wire)("events=ticker&team=spurs") as stream:
        assert (await stream.next()).data == {"games": [await line(gateway)], "alerts": [], "stale": False}
        await begin(stack, made_up(2, "other", home="BOS"), 10)
        await play(stack, game, 10, 11)
        heard = await stream.next()
        assert (heard.event, heard.data) == ("ticker", await line(gateway))
        await stack.send(message(Control, held=True))
        await play(stack, game, 11, 30)
        await gateway.control(hidden=True)
        *held, hidden = await stream.until(lambda one: one.event == "snapshot")
        assert held and all(one.data == heard.data | {"marks": ["HELD"]} for one in held)
        assert hidden.data["games"] == []
        await gateway.control(hidden=False)
        assert (await stream.next("snapshot")).data["games"] == [await line(gateway)]
        clock.now += 20
        [stale] = (await stream.next("snapshot")).data["games"]
        assert stale["stale"] and stale["marks"] == ["HELD", "STALE"]


async def test_it_resumes_and_waits_for_its_delay(stack, gateway, clock):
    await begin(stack, COLLAPSE, 1)
    await wait(stack, gateway, clock, 6)
    async with gateway.sse("events=ticker") as stream:
        first = await stream.next()
    await play(stack, COLLAPSE, 1, 2)
    async with gateway.sse(f"events=ticker&last_id={first.id}") as resumed:
        heard = await resumed.next()
        assert (heard.event, heard.data) == ("ticker", await line(gateway))
    async with gateway.sse("events=ticker&delay=1") as delayed:
        assert (await delayed.next()).data == first.data
        clock.now += 2
        assert await delayed.next() == heard


async def test_alerts_come_only_if_asked_for_and_other_streams_get_no_ticker(stack, gateway):
    asks = {"events=ticker": {"ticker"}, "events=ticker,alert": {"ticker", "alert"}, "": {"game", "alert"}}
    await begin(stack, COLLAPSE, 1)
    async with gateway.sse() as stream:
        first = await stream.next()
    await play(stack, COLLAPSE, 1, 3)
    await stack.send(message(Control, held=True))
    for ask, names in asks.items():
        async with gateway.sse(f"{ask}&last_id={first.id}") as stream:
            heard = await stream.until(lambda one: "HELD" in str(one.data))
            assert {one.event for one in heard} == names


async def test_a_play_with_long_names_is_400_bytes_at_most_and_encoded_once(stack, gateway, monkeypatch):
    sides = {"home": "AX Armani Exchange Olimpia Milan", "away": "Panathinaikos Superfoods Athens"}
    game = made_up(1, "euroleague-2021-22-0123", league="fiba", home_spread=None, origin="simulated", **sides)
    await begin(stack, game, 60)
    made, ticker_line = [], events.ticker_line
    monkeypatch.setattr(events, "ticker_line", lambda game: made.append(game) or ticker_line(game))
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
    writer.write(b"GET /api/v1/stream?events=ticker HTTP/1.1\r\nHost: localhost\r\n\r\n")
    await reader.readuntil(b"event: snapshot")
    async with gateway.ws("events=ticker&league=fiba") as other:
        await other.next()
        await play(stack, game._replace(plays=[replace(game.plays[60], text="x" * 200)]), 0)
        await other.next("ticker")
    while b"event: ticker" not in (chunk := await reader.readuntil(b"\n\n\r\n")):
        pass
    writer.close()
    assert len(chunk) <= 400 and len(made) == 1

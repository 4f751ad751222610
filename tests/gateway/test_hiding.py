"""Hide acts once and at once, on every output, and needs nothing but Redis."""

import asyncio
import datetime
import json

import polars as pl
import pytest

from tests.gateway.delays import COLLAPSE, everything, wait
from tests.gateway.serving import OPERATOR, begin, gateway_on, play
from tests.services.games import GAME, made_up
from winprob_services.bus import keys
from winprob_services.bus.hiding import set_hidden
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.exporting import export_games
from winprob_services.gateway.state import health
from winprob_services.monitor.metrics import scrape


async def hidden_on_control(gateway):
    return [game["hidden"] for game in await gateway.get("control", headers=OPERATOR)]


async def test_it_acts_on_every_gateway_with_the_model_and_the_monitor_dead(
    stack, gateway, clock, monkeypatch
):
    await begin(stack, COLLAPSE, 3)
    await wait(stack, gateway, clock, 8)
    await stack.stop()
    monkeypatch.setattr(health, "POLL_S", 3600)
    shown = [await everything(gateway, delay) for delay in (0, 5)]
    async with gateway_on(stack.bus) as other, other.sse() as live, other.ws("delay=5") as delayed:
        snapshots = [(await stream.next()).data for stream in (live, delayed)]
        assert GAME.encode() in await scrape(stack.bus, stack.registry)
        await gateway.control(hidden=True)
        for delay in (0, 5):
            for path, (status, body, *_) in (await everything(other, delay)).items():
                assert status == 404 or GAME.encode() not in body, path
        assert GAME.encode() not in await scrape(stack.bus, stack.registry)
        assert (await stack.ticker(GAME)).hidden and await hidden_on_control(other) == [True]
        for stream in (live, delayed):
            assert (await stream.next()).data == {"games": [], "alerts": [], "stale": False}

        await gateway.control(hidden=False)
        assert [await everything(other, delay) for delay in (0, 5)] == shown
        assert [(await stream.next()).data for stream in (live, delayed)] == snapshots
        assert not (await stack.ticker(GAME)).hidden and await hidden_on_control(other) == [False]


@pytest.mark.parametrize("hidden_s", [1, 8])
async def test_a_delayed_output_goes_off_and_on_once(stack, gateway, clock, hidden_s):
    await begin(stack, game := made_up(1), 10)
    await wait(stack, gateway, clock, 8)
    async with gateway.ws("delay=1.5&events=game") as stream:
        await stream.next()
        await gateway.control(hidden=True)
        assert (await stream.next()).data["games"] == []
        await play(stack, game, 10, 11)
        await wait(stack, gateway, clock, hidden_s)
        await gateway.control(hidden=False)
        assert (await stream.next()).data["games"]
        for rows in range(12, 16):
            assert not (await gateway.get(f"games/{GAME}?delay=1.5"))["hidden"]
            assert await gateway.ids("games?delay=1.5") == await gateway.ids("ticker?delay=1.5") == [GAME]
            await play(stack, game, rows - 1, rows)
            clock.now += 0.6
        clock.now += 1
        heard = await stream.until(lambda heard: heard.data.get("game", {}).get("rows") == 15)
    assert {(one.event, one.data["game"]["hidden"]) for one in heard} == {("game", False)}


@pytest.mark.parametrize("delay", [0, 5])
async def test_viewers_are_told_to_fetch_the_rows_that_they_missed(stack, gateway, clock, delay):
    await begin(stack, game := made_up(1), 10)
    await wait(stack, gateway, clock, 6)
    async with gateway.sse(f"delay={delay}") as stream:
        await stream.next()
        await gateway.control(hidden=True)
        await play(stack, game, 10, 20)
        await wait(stack, gateway, clock, 6)
        await gateway.control(hidden=False)
        told = (await stream.next("game")).data
    assert told["splices"] == [{"forecaster": told["game"]["forecaster"], "start": 0, "rows": None}]
    assert len(await gateway.get(f"games/{GAME}/timeline?delay={delay}")) == 20


@pytest.mark.parametrize("delay", [0, 5])
async def test_a_client_that_was_away_learns_of_a_hide_and_of_a_show(stack, gateway, clock, delay):
    await begin(stack, made_up(1), 10)
    await wait(stack, gateway, clock, 6)
    async with gateway.sse(f"delay={delay}") as steady:
        last = await steady.next()
        for hidden in (True, False):
            await gateway.control(hidden=hidden)
            await steady.next("snapshot")
            async with gateway.sse(f"delay={delay}&last_id={last.id}") as resumed:
                last = await resumed.next("snapshot")
            assert len(last.data["games"]) == (not hidden)


async def test_a_teams_first_row_is_its_game_or_nothing(stack, gateway):
    await stack.replay(made_up(1, "yesterday", date=datetime.date(2025, 1, 1)))
    await begin(stack, made_up(1, "elsewhere", home="BOS", away="MIA"), 5)
    await begin(stack, game := made_up(1), 5)
    await gateway.control(hidden=True)
    assert await gateway.ids("ticker.json?team=SAS") == []
    assert await gateway.ids("ticker.json?team=SAS,BOS") == ["elsewhere"]
    await play(stack, game, 5)
    assert await gateway.ids("ticker.json?team=SAS") == []
    await gateway.control(hidden=False)
    assert await gateway.ids("ticker.json?team=SAS") == [GAME, "yesterday"]
    await gateway.control("yesterday", hidden=True)
    assert await gateway.ids("ticker.json?team=SAS") == [GAME]


async def test_placeholders_follow_a_hidden_games_status_and_give_nothing_else_away(stack, gateway):
    await begin(stack, game := made_up(1), 5)
    place = {"game_id": GAME, "start": (await stack.ticker(GAME)).start}
    await gateway.control(hidden=True)
    async with gateway.ws("placeholders=true&events=game") as stream:
        while not (first := await stream.next()).data["placeholders"]:
            pass
        assert first.data["placeholders"] == [place | {"status": "live"}]
        await play(stack, game, 5)
        last = (await stream.next()).data
    assert (last["games"], last["placeholders"]) == ([], [place | {"status": "final"}])


async def test_redis_subscribers_hear_of_the_hide_and_then_nothing_until_the_show(stack, gateway):
    await begin(stack, COLLAPSE, 2)
    async with stack.bus.redis.pubsub() as subscriber:
        await subscriber.subscribe(keys.GAMES_CHANNEL, keys.ALERTS_CHANNEL)
        await subscriber.get_message(timeout=None)
        await gateway.control(hidden=True)
        await gateway.control(hidden=True)
        await play(stack, COLLAPSE, 2, 3)
        await gateway.control(hidden=False)
        games = []
        async for one in subscriber.listen():
            if one["type"] == "message" and len(games := [*games, json.loads(one["data"])]) == 2:
                break
    assert [(game["hidden"], game["rows"]) for game in games] == [(True, 2), (False, 3)]


async def test_hides_amid_plays_keep_the_updates_numbered_chained_and_truthful(stack):
    await begin(stack, game := made_up(1, home='"hidden":true'), 1)
    ticker = await stack.ticker(GAME)

    async def operate():
        for turn in range(7):
            await set_hidden(stack.bus, ticker, turn % 2 == 0)
            await asyncio.sleep(0.05 * turn)

    operator = asyncio.create_task(operate())
    for place in range(1, len(game.plays)):
        await play(stack, game, place, place + 1)
    await operator
    updates = await stack.updates()
    assert [update.number for update in updates] == list(range(1, len(updates) + 1))
    assert [update.at for update in updates] == sorted(update.at for update in updates)
    changes = [(json.loads(u.before), json.loads(u.data)["game"]) for u in updates[1:] if u.kind == "game"]
    assert [before for before, _ in changes[1:]] == [after for _, after in changes[:-1]]
    assert sum(before["hidden"] != after["hidden"] for before, after in changes) == 7
    last = await stack.ticker(GAME)
    assert (last.hidden, last.status, last.home) == (True, "final", game.details.home)


async def test_it_works_on_a_full_redis(stack, gateway):
    await begin(stack, COLLAPSE, 2)
    await stack.bus.redis.config_set("maxmemory", 1)
    await gateway.control(hidden=True)
    assert await gateway.get("games") == []


async def test_an_export_is_an_archive_so_it_keeps_a_hidden_game(stack, gateway, redis_url, tmp_path):
    for name in (GAME, "other"):
        await stack.replay(made_up(1, name))
    await gateway.control(hidden=True)
    await export_games(BusSettings(redis_url=redis_url), tmp_path, None, tmp_path / "games.parquet")
    assert set(pl.read_parquet(tmp_path / "games.parquet")["game_id"]) == {GAME, "other"}

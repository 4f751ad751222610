"""The leaders of the stored games."""

import asyncio
import datetime
from typing import get_args

import polars as pl
from msgspec.structs import replace
from polars.testing import assert_frame_equal

import winprob
from tests.gateway.delays import wait
from tests.gateway.serving import begin, gateway_on, play
from tests.services.games import message
from tests.story.games import SEASON, with_players, written
from winprob.game.plays import Player
from winprob.story.digest import TableName
from winprob.tables import csv_bytes
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.exporting import export_games
from winprob_services.gateway.state import digests, stories


async def ids(gateway, query=""):
    return sorted(row["game_id"] for row in (await gateway.get(f"season?table=games&{query}"))["rows"])


async def test_it_equals_the_command_and_the_export_equals_score(stack, gateway, redis_url, tmp_path):
    for game in SEASON:
        await stack.replay(game)
    file = written(SEASON, tmp_path)
    for table in get_args(TableName):
        expected = winprob.leaders(file, table=table, since="2025-01-02")
        reply = await gateway.reply(f"season?table={table}&from=2025-01-02&format=csv")
        assert reply.body == csv_bytes(expected)
        assert f'"nba-{table}-2025-01-02.csv"' in reply.headers["Content-Disposition"]
    shown = await gateway.get("season?sort=clutch_wpa&limit=2")
    assert shown["rows"] == winprob.leaders(file, sort="clutch_wpa", limit=2).to_dicts()
    assert (shown["games"], shown["total"], shown["order"]) == (6, 6, "desc")

    for option in ("summary", "players"):
        out = tmp_path / f"{option}.parquet"
        await export_games(BusSettings(redis_url=redis_url), None, None, out, **{option: True})
        assert_frame_equal(pl.read_parquet(out), winprob.score(file, **{option: True}))


async def test_leagues_and_pools_are_never_mixed(stack, gateway):
    assert (await gateway.get("season"))["rows"] == []
    await stack.replay(with_players(1, "sim", origin="simulated"))
    assert (await gateway.get("season"))["pool"] == "simulated"
    await stack.replay(with_players(2, "early", season_type="preseason"))
    await stack.replay(with_players(3, "college", league="ncaa-men", season_type="playoffs"))
    assert await ids(gateway) == await ids(gateway, "season_type=playoffs") == ["college"]
    await stack.replay(SEASON[0])
    for query, expected in {"": ["g0"], "pool=simulated": ["sim"], "pool=preseason": ["early"]}.items():
        assert await ids(gateway, query) == expected
    assert await ids(gateway, "league=wnba") == await ids(gateway, "league=ncaa-men&pool=simulated") == []
    for query in ("league=nba,wnba", "sort=points", "from=2025-02-01&to=2025-01-01"):
        assert len((await gateway.get(f"season?{query}", 400))["fields"]) == 1


async def test_hide_hold_void_corrections_and_delay(clock, stack, gateway):
    for game in SEASON[:3]:
        await stack.replay(game)
    await begin(stack, SEASON[3], 10)
    await gateway.control("g3", held=True)
    await play(stack, SEASON[3], 10)
    await gateway.control("g0", hidden=True)
    assert await ids(gateway) == ["g1", "g2"]
    await gateway.control("g0", hidden=False)
    before = await gateway.get("season?to=2025-01-09")

    await wait(stack, gateway, clock, 20)
    basket = next(one for one in SEASON[1].plays if one.points)
    moved = replace(SEASON[2].details, date=datetime.date(2025, 3, 1))
    await gateway.control("g0", voided=True)
    await gateway.control("g3", held=False)
    await stack.send(
        message(Put, [replace(basket, assisted_by=Player("New Passer", "9"))], game_id="g1"),
        message(Describe, moved, True, game_id="g2"),
    )
    assert await ids(gateway, "to=2025-01-09") == ["g1", "g3"]
    assert "New Passer" in [row["player"] for row in (await gateway.get("season"))["rows"]]
    async with gateway_on(stack.bus) as other:  # It has nothing of its own to remember the past by.
        assert await other.get("season?to=2025-01-09&delay=10") == before


async def test_each_game_is_read_once_and_a_hurried_client_is_told_how_many_are_left(
    stack, gateway, monkeypatch
):
    read, asked = stories.read, []
    monkeypatch.setattr(stories, "read", lambda bus, ids, at: asked.extend(ids) or read(bus, ids, at))
    monkeypatch.setattr(digests, "_PER_TURN", 1)
    for game in SEASON[:3]:
        await stack.replay(game)
    waiting = await gateway.get("season?wait=0", 202)
    assert (waiting["games"], waiting["pending"], waiting["rows"]) == (3, 2, [])
    async with gateway_on(stack.bus) as other:
        first, second = await asyncio.gather(gateway.get("season"), gateway.get("season"))
        assert await other.get("season") == first == second
    assert asked == ["g0", "g1", "g2"]

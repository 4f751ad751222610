"""A database in each released format goes on opening. Run this file to save one in the present format."""

import asyncio
import json
from base64 import b64decode, b64encode
from itertools import chain
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.clock import CLOCK
from tests.services.games import COLLAPSE, DETAILS, message, scored
from tests.stack import stack_on, valkey
from winprob.audit import Summary, summarize_game
from winprob.game.details import Game
from winprob.game.plays import Play
from winprob.game.points import Point
from winprob_services.bus import keys
from winprob_services.bus.connection import FORMAT_VERSION, connect
from winprob_services.bus.messages.inputs import Delete, Put, PutPoints
from winprob_services.bus.settings import BusSettings
from winprob_services.model.settings import ModelSettings

STORED = Path(__file__).with_name("stored")
BROWNIAN = ModelSettings(model="brownian")
EARLIER = [Play(f"q{n}", n, 0.0, home_score=25 * n, away_score=22 * n, sequence=n / 4) for n in (1, 2, 3)]


def game(game_id, plays):
    return Game(replace(DETAILS, game_id=game_id), plays)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
async def test_its_games_go_on_and_take_corrections(redis_url, bus, version):
    for name, key, *arguments in json.loads((STORED / f"format-{version}.json").read_text()):
        await bus.redis.execute_command(name, key, *map(b64decode, arguments))
    async with connect(BusSettings(redis_url=redis_url)) as bus, stack_on(bus, BROWNIAN) as stack:
        assert len((await stack.ticker("ended")).alerts) == len(await stack.alerts()) > 0
        await stack.settle()
        assert {(one.game_id, one.league, one.tonight) for one in await stack.tickers()} == {
            ("open", "nba", True),
            ("ended", "nba", False),  # It was saved long ago.
        }
        assert await bus.redis.zrange(keys.games_that_are("final"), 0, -1) == [b"ended"]
        assert await bus.redis.scard(keys.TEAMS) == 2
        corrections = message(Delete, ["1"], game_id="ended"), message(Put, EARLIER, game_id="ended")
        await stack.send(*corrections, message(Put, COLLAPSE[3:], game_id="open"))
        ended, finished = await stack.rows("ended"), await stack.rows("open")
        assert ended == scored(game("ended", EARLIER + COLLAPSE[1:]), "brownian")
        # Its first two rows are as the release that saved them scored them.
        assert finished[3:] == scored(game("open", COLLAPSE), "brownian")[3:]
        assert [row.play_id for row in finished] == [play.play_id for play in COLLAPSE]
        assert [row.p_home for row in await stack.rows("open", "espn")] == [0.6]
        counted = Summary.from_bytes(await bus.redis.hget(keys.TOTALS, "real/brownian"))
        assert counted == summarize_game(ended, False)  # The other was seen only in part.
        assert await stack.rejected() == []


async def commands_that_make(redis, key):
    match (await redis.type(key)).decode():
        case "string":
            return [("SET", await redis.get(key))]
        case "list":
            return [("RPUSH", *await redis.lrange(key, 0, -1))]
        case "hash":
            return [("HSET", *chain(*(await redis.hgetall(key)).items()))]
        case "zset":
            members = await redis.zrange(key, 0, -1, withscores=True)
            return [("ZADD", repr(score).encode(), member) for member, score in members]
    return [("XADD", entry_id, *chain(*fields.items())) for entry_id, fields in await redis.xrange(key)]


async def present_format(url):
    """A finished game, an open one with an outside forecast, and a play still waiting in its stream."""
    async with connect(BusSettings(redis_url=url), now=CLOCK) as bus:
        async with stack_on(bus, BROWNIAN) as stack:
            await stack.replay(game("ended", COLLAPSE))
            await stack.replay(game("open", COLLAPSE[:2]))
            await stack.send(message(PutPoints, "espn", [Point("1", 0.6, 1, 700.0)], game_id="open"))
        await stack.publisher.publish([message(Put, COLLAPSE[2:3], game_id="open")])
        return [
            [name, key.decode(), *(b64encode(argument).decode() for argument in arguments)]
            for key in sorted(await bus.redis.keys())
            # Cursors are by the saving server's clock, which the loading one's need not have reached.
            if b"cursor" not in key and not key.endswith(b":changes")
            for name, *arguments in await commands_that_make(bus.redis, key)
        ]


if __name__ == "__main__":
    CLOCK.now = 1.7e9  # Saved in the past of any clock that a test may have.
    with valkey() as url:
        lines = map(json.dumps, asyncio.run(present_format(url)))
    (STORED / f"format-{FORMAT_VERSION}.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")

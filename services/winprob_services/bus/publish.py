"""The way onto the bus, and where it pushes back."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from msgspec import msgpack

from winprob.errors import InputError
from winprob.game.plays import MAX_PLAYS
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import BUS_ERRORS, Bus, Script
from winprob_services.bus.inputs import Describe, GameInput, Heard, Put, Snapshot, Tick
from winprob_services.bus.limits import MAX_BACKLOG, MAX_OPEN_GAMES_PER_SHARD

# Consumers need room to work a backlog off, so ingest stops well short of a full server.
MEMORY_SHARE = 0.8

_BACKLOG_FULL, _TOO_MANY_GAMES, _TOO_MANY_PLAYS = -1, -2, -3
_PUBLISH = Script(f"""#!lua
local backlog = redis.call('XLEN', KEYS[1]) + redis.call('XLEN', KEYS[2]) + redis.call('XLEN', KEYS[3])
if backlog >= tonumber(ARGV[2]) then return {_BACKLOG_FULL} end
local open = redis.call('HLEN', KEYS[4])
for i = 3, #ARGV, 2 do
  local plays = redis.call('HGET', KEYS[4], ARGV[i])
  if not plays then
    open = open + 1
    if open > {MAX_OPEN_GAMES_PER_SHARD} then return {_TOO_MANY_GAMES} end
  end
  if (plays or 0) + ARGV[i + 1] > {MAX_PLAYS} then return {_TOO_MANY_PLAYS} end
end
redis.call('XADD', KEYS[1], '*', 'messages', ARGV[1])
return backlog + 1
""")


class Busy(Exception):
    """The bus cannot take the messages now. Some may have been taken; sending them all again is safe."""


class Publisher:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._memory_checked = -float("inf")
        self._full = False

    async def publish(self, messages: Sequence[GameInput], backlog: int = MAX_BACKLOG) -> None:
        """Return once Redis has committed the messages, as one packed entry for each shard.

        Raises Busy if Redis is away or nearly full, or if a shard has `backlog` entries waiting.
        Raises InputError past the limit of open games or of plays in a game. The messages must be
        within their types' bounds: a consumer sets aside a message that it cannot decode.
        """
        by_shard: defaultdict[int, list[GameInput]] = defaultdict(list)
        for message in messages:
            by_shard[keys.shard_of(message.game_id, self._bus.shards)].append(message)
        try:
            await self._check_memory()
            await self._send(by_shard, backlog)
        except BUS_ERRORS as error:
            raise Busy(f"Redis is unavailable: {error}") from error

    async def tick(self, at: float, heard: Sequence[Heard] = ()) -> None:
        """Send the time to every shard. Raises Busy as `publish` does; a lost tick needs no second try."""
        ticks = {shard: [Tick(at, [])] for shard in range(self._bus.shards)}
        for one in heard:
            ticks[keys.shard_of(one.game_id, self._bus.shards)][0].heard.append(one)
        try:
            await self._send(ticks, MAX_BACKLOG // 2)
        except BUS_ERRORS as error:
            raise Busy(f"Redis is unavailable: {error}") from error

    async def _send(self, by_shard: dict[int, list[GameInput]] | dict[int, list[Tick]], backlog: int) -> None:
        sends = [self._send_to(shard, messages, backlog) for shard, messages in by_shard.items()]
        if len(sends) == 1:
            return await sends[0]
        for outcome in await asyncio.gather(*sends, return_exceptions=True):
            if outcome is not None:
                raise outcome
        return None

    async def _send_to(self, shard: int, messages: Sequence[GameInput | Tick], backlog: int) -> None:
        added: Counter[str] = Counter()
        for message in messages:
            if isinstance(message, Put):
                added[message.game_id] += len(message.plays)
            elif isinstance(message, Snapshot | Describe):
                added[message.game_id] += 0
        names = keys.shard(shard)
        watched = [names.plays, names.forecasts, names.changes, names.open_games]
        send = partial(_PUBLISH, self._bus, watched, msgpack.encode(messages), backlog)
        outcome = await send(*chain.from_iterable(added.items()))
        if outcome == _TOO_MANY_PLAYS:  # That quick count took every correction and repeat for a new play.
            outcome = await send(*chain.from_iterable((await self._new_plays(messages, added)).items()))
        if outcome == _BACKLOG_FULL:
            raise Busy(f"shard {shard} has {backlog} entries waiting")
        if outcome == _TOO_MANY_GAMES:
            raise InputError(f"too many open games: the limit is {MAX_OPEN_GAMES_PER_SHARD} in each shard")
        if outcome == _TOO_MANY_PLAYS:
            raise InputError(f"too many plays: the limit is {MAX_PLAYS} in one game")

    async def _new_plays(
        self, messages: Sequence[GameInput | Tick], game_ids: Iterable[str]
    ) -> dict[str, int]:
        """How many of each game's plays its timeline lacks."""
        sent: dict[str, set[str]] = {game_id: set() for game_id in game_ids}
        for message in messages:
            if isinstance(message, Put):
                sent[message.game_id].update(play.play_id for play in message.plays)
        for game_id, play_ids in sent.items():
            if (timeline := await timelines.read_packed(self._bus, game_id)).header:
                play_ids -= {row.play_id for row in timeline.rows(timeline.header.forecaster)}
        return {game_id: len(play_ids) for game_id, play_ids in sent.items()}

    async def _check_memory(self) -> None:
        if (now := time.monotonic()) - self._memory_checked > 0.25:
            self._memory_checked = now
            self._full = max(map(share_used, await self._bus.info("memory"))) > MEMORY_SHARE
        if self._full:
            raise Busy(f"Redis is over {MEMORY_SHARE:.0%} of its maxmemory")


def share_used(memory: dict[str, Any]) -> float:
    """Of a node's maxmemory, from its INFO. 0 if it has none."""
    return float(memory["used_memory"] / memory["maxmemory"]) if memory.get("maxmemory") else 0.0


async def pulse(bus: Bus) -> float:
    """The time of the newest tick that has been through every service, and so has all sent before it."""
    return float(await bus.redis.get(keys.PULSE) or 0)

"""Which games are hidden. The set `keys.HIDDEN` owns that fact, and changing it needs only Redis."""

from msgspec import json

from winprob_services.bus import keys
from winprob_services.bus.connection import Bus, Script
from winprob_services.bus.messages.updates import Ticker, whole_timelines

# The published ticker changes in the same step as the set, so the two never disagree. Padding the hub's
# cursor leaves its place alone but refuses its next commit, so it reloads as after any other writer.
_SET_HIDDEN = Script("""#!lua flags=allow-oom
local set, games, updates, cursor = unpack(KEYS)
local id, hidden, now, splices, channel = unpack(ARGV)
local before = redis.call('HGET', games, id)
if not before or redis.call(hidden == 'true' and 'SADD' or 'SREM', set, id) == 0 then return end
local game = string.gsub(before, '"hidden":%a+', '"hidden":' .. hidden, 1)
local last = redis.call('XREVRANGE', updates, '+', '-', 'COUNT', 1)[1] or {'0-0', {'at', now}}
local at = tonumber(last[2][2]) > tonumber(now) and last[2][2] or now
local data = '{"game":' .. game .. ',"splices":' .. splices .. '}'
redis.call('APPEND', cursor, ' ')
redis.call('HSET', games, id, game)
redis.call('PUBLISH', channel, game)
redis.call('XADD', updates, string.format('%d-0', string.match(last[1], '%d+') + 1),
  'at', at, 'kind', 'game', 'key', id, 'data', data, 'before', before)
""")


async def set_hidden(bus: Bus, game: Ticker, hidden: bool) -> None:
    """Hide a published game, or show it again. Saying what is already so changes nothing."""
    missed = [] if hidden else whole_timelines(game)
    written = [keys.HIDDEN, keys.GAMES, keys.UPDATES, keys.HUB_CURSOR]
    await _SET_HIDDEN(
        bus, written, game.game_id, json.encode(hidden), bus.now(), json.encode(missed), keys.GAMES_CHANNEL
    )


async def hidden_games(bus: Bus) -> frozenset[str]:
    return frozenset(map(bytes.decode, await bus.redis.smembers(keys.HIDDEN)))

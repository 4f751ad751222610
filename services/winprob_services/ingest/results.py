"""Results for the ratings, from the lists that feeds keep and from a backfill, ahead of its plays."""

from collections.abc import Iterable

from msgspec import msgpack

from winprob.batching import batched
from winprob.ratings.result import Result
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus, Script

_PER_CALL = 200

_OFFER = Script("""#!lua
for k = 1, #ARGV, 2 do
  local digest = redis.sha1hex(ARGV[k + 1])
  if redis.call('HGET', KEYS[2], ARGV[k]) ~= digest then
    redis.call('XADD', KEYS[1], '*', ARGV[k], ARGV[k + 1])
    redis.call('HSET', KEYS[2], ARGV[k], digest)
  end
end
""")


def _name(result: Result) -> str:
    """A played game's is its id, which has no space."""
    return result.game_id if result.is_played else f"listed {result.game_id}"


async def offer(bus: Bus, results: Iterable[Result]) -> None:
    """Add those that are new or have changed. Raises BUS_ERRORS."""
    for some in batched(results, _PER_CALL):
        arguments = [part for one in some for part in (_name(one).encode(), msgpack.encode(one))]
        await _OFFER(bus, [keys.OFFERED_RESULTS, keys.OFFERED_DIGESTS], *arguments)

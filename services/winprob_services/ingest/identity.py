"""One id for a game, whichever sources carry it. The first to name its date and teams claims it."""

from winprob.game.details import Details
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus, Script

_REMEMBERED = 20_000

# The hash holds "DATE AWAY@HOME" -> game id, and a source's own id -> game id. Neither ever changes.
# Two ids of one issuer are two games, even with the same date and teams.
_CLAIM = Script("""#!lua
local function issuer(id)
  if #id == 10 and id:match('^00%d+$') then return 'nba' end
  if #id == 9 and id:match('^%d+$') then return 'espn' end
  if #id == 36 and id:match('^%x+%-%x+%-%x+%-%x+%-%x+$') then return 'sportradar' end
  return 'sender'
end
local own, fixture, patient = ARGV[1], ARGV[2], ARGV[3] == '1'
local id = redis.call('HGET', KEYS[1], own)
if not id then
  id = fixture ~= '' and redis.call('HGET', KEYS[1], fixture)
  if not id and patient then return false end
  if not id or issuer(id) == issuer(own) then id = own end
  redis.call('HSET', KEYS[1], own, id)
end
if fixture ~= '' then redis.call('HSETNX', KEYS[1], fixture, id) end
return id
""")


class Identities:
    """A game that is already known costs no round trip. Every method can raise BUS_ERRORS."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._known: dict[tuple[str, str], str] = {}

    async def claim(self, details: Details) -> str:
        """The id of the game that a source knows as `details.game_id`."""
        return await self._settle(details, patient=False) or details.game_id

    async def join(self, details: Details) -> str | None:
        """As `claim`, but None while no other source has claimed the game."""
        return await self._settle(details, patient=True)

    async def find(self, own_id: str) -> str | None:
        """The game that some source has sent under this id, if any has."""
        if (own_id, "") not in self._known:
            if (game_id := await self._bus.redis.hget(keys.IDENTITIES, own_id)) is not None:
                self._remember(own_id, "", game_id.decode())
            elif await self._bus.redis.hexists(keys.GAMES, own_id):
                self._remember(own_id, "", own_id)
        return self._known.get((own_id, ""))

    async def _settle(self, details: Details, patient: bool) -> str | None:
        own_id, fixture = details.game_id, _fixture(details.dated())
        if (own_id, fixture) not in self._known:
            game_id = await _CLAIM(self._bus, [keys.IDENTITIES], own_id, fixture, int(patient))
            if game_id is not None:
                self._remember(own_id, fixture, game_id.decode())
        return self._known.get((own_id, fixture))

    def _remember(self, own_id: str, fixture: str, game_id: str) -> None:
        if len(self._known) >= _REMEMBERED:
            self._known.clear()
        self._known[own_id, fixture] = self._known[own_id, ""] = game_id


def _fixture(details: Details) -> str:
    if details.origin == "simulated" or not (details.date and details.home and details.away):
        return ""
    return f"{details.date} {details.away}@{details.home}"

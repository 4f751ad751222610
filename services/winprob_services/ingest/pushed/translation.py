"""From pushed plays and forecasts to messages for the bus."""

from dataclasses import replace
from typing import NamedTuple

from winprob.errors import InputError
from winprob.feeds.pushed import forecasts as pushed_forecasts
from winprob.feeds.pushed import plays as pushed
from winprob.feeds.pushed.forecasts import SERIES_PREFIX
from winprob.game.points import MAX_POINTS
from winprob.models import MODEL_NAMES
from winprob_services.bus import keys
from winprob_services.bus.connection import Script
from winprob_services.bus.limits import MAX_FORECASTERS
from winprob_services.bus.messages.inputs import Control, Delete, End, GameInput, Put, PutPoints, Read
from winprob_services.ingest.sender import Sender
from winprob_services.web.limits import MAX_BODY_BYTES

PANEL = "panel"  # The source of what is entered on the scorer's panel.

MAX_BATCH = 5000
MAX_GAMES_IN_BATCH = 500


_ADMIT = Script(f"""#!lua
local count = redis.call('SCARD', KEYS[1])
for _, name in ipairs(ARGV) do count = count + 1 - redis.call('SISMEMBER', KEYS[1], name) end
if count > {MAX_FORECASTERS} then return 0 end
redis.call('SADD', KEYS[1], unpack(ARGV))
return 1
""")


class Translated(NamedTuple):
    messages: list[GameInput]
    accepted: int
    games: dict[str, str]  # The sender's id -> the id under which it is served.


class Pushes:
    """Both methods raise InputError for bad input, and BUS_ERRORS when Redis is away."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._admitted: set[str] = set()

    async def plays(self, body: bytes) -> Translated:
        pushed.check_batch(len(body), MAX_BODY_BYTES, "bytes")
        batch = pushed.decode_messages(body, MAX_BATCH, "plays")
        games = pushed.changes_of(batch)
        pushed.check_batch(len(games), MAX_GAMES_IN_BATCH, "games")
        if any(game.details.game_id.startswith(SERIES_PREFIX) for game in games):
            raise InputError(f"a `game_id` cannot begin with {SERIES_PREFIX!r}")
        sender = self._sender
        messages: list[GameInput] = []
        ids = {}
        for game in games:
            own_id, identities = game.details.game_id, sender.context.identities
            if game.if_new and await identities.find(own_id) is None:
                raise InputError(game.if_new)
            game_id = ids[own_id] = await identities.claim(game.details)
            if game.described or sender.replayed:
                messages.append(sender.describe(game_id, game.details, overrules=True))
            messages += (self._message(game_id, step) for step in game.steps)
            if sender.source == PANEL:  # Whoever presses a button on it expects to see that on air.
                messages.append(Control(*sender.stamp(game_id), pinned=PANEL))
        return Translated(messages, len(batch), ids)

    def _message(self, game_id: str, step: pushed.Step) -> GameInput:
        stamp = self._sender.stamp(game_id)
        match step:
            case list():
                self._sender.note_lag(step[-1].time)
                return Put(*stamp, step)
            case pushed.Readings():
                self._sender.note_lag(step.readings[-1].play.time)
                return Read(*stamp, step.readings)
            case pushed.Deletion():
                return Delete(*stamp, step.play_ids, step.revision)
            case pushed.Final():
                return End(*stamp)

    async def forecasts(self, body: bytes) -> Translated:
        pushed.check_batch(len(body), MAX_BODY_BYTES, "bytes")
        batch = pushed_forecasts.decode_forecasts(body, MAX_GAMES_IN_BATCH, "games or series")
        pushed.check_batch(accepted := sum(len(given.points) for given in batch), MAX_POINTS, "points")
        messages: list[GameInput] = []
        ids = {}
        for given in batch:
            sender = replace(self._sender, is_backfill=True) if given.backfill else self._sender
            forecaster, points = given.forecaster.lower(), pushed_forecasts.points_of(given)
            if given.game_id:
                game_id = ids[given.game_id] = await self._our_game(given.game_id)
                messages.append(PutPoints(*sender.stamp(game_id), forecaster, points))
            else:
                details = pushed_forecasts.series_details(given)
                game_id = ids[given.series or ""] = details.game_id
                outcome = None if given.outcome is None else bool(given.outcome)
                forecast = PutPoints(*sender.stamp(game_id), forecaster, points, series=True, outcome=outcome)
                messages += [forecast, sender.describe(game_id, details)]
        await self._admit({given.forecaster.lower() for given in batch})
        return Translated(messages, accepted, ids)

    async def _our_game(self, own_id: str) -> str:
        game_id = await self._sender.context.identities.find(own_id)
        if game_id is None or game_id.startswith(SERIES_PREFIX):
            raise InputError(f"there is no game {own_id}: send its details first, or send a `series`")
        return game_id

    async def _admit(self, forecasters: set[str]) -> None:
        if ours := forecasters.intersection(MODEL_NAMES):
            raise InputError(f"{min(ours)} is the name of one of winprob's models: choose another")
        if new := forecasters - self._admitted:
            if not await _ADMIT(self._sender.context.bus, [keys.FORECASTERS], *new):
                raise InputError(f"too many forecasters: the limit is {MAX_FORECASTERS}")
            self._admitted |= new

"""Two forecasters' head-to-head in each finished game that they share."""

from collections.abc import Sequence

import numpy as np
from msgspec import msgpack

from winprob.audit import Paths
from winprob.audit.comparison import COLUMNS, head_to_head, swapped
from winprob.audit.paths import Floats
from winprob.batching import batched
from winprob.game.leagues import LEAGUES
from winprob.game.rules import Rules
from winprob_services.bus import keys
from winprob_services.bus.messages.results import Result
from winprob_services.bus.timelines import StoredTimeline, read_many
from winprob_services.gateway.context import off_the_loop
from winprob_services.gateway.state.view import View

_NO_MOMENTS = [0.0] * COLUMNS
_PER_READ = 20  # Timelines are unpacked on the event loop, which live streams share.


async def head_to_heads(view: View, ours: Sequence[Result], theirs: Sequence[Result]) -> Floats:
    """A row for each game, from the two forecasters' results in the same one or more games."""
    rival = theirs[0].forecaster
    if rival < ours[0].forecaster:
        return swapped(await head_to_heads(view, theirs, ours))
    rows = {one.game_id: one.versus.get(rival) for one in ours if one.versus is not None}
    if earlier := [one for one in ours if one.versus is None]:
        rows |= await _of_earlier_results(view, earlier, rival)
    return np.array([rows.get(one.game_id) or _NO_MOMENTS for one in ours])


async def _of_earlier_results(view: View, results: list[Result], rival: str) -> dict[str, list[float]]:
    """Release 0.1.0 stored none, so they are worked out from the games' rows when first wanted, and kept."""
    redis, some = view.bus.redis, results[0]
    key = keys.head_to_heads(some.key, rival)
    fields = {one.game_id: f"{one.game_id}@{one.counted_at}" for one in results}
    kept = zip(fields, await redis.hmget(key, fields.values()), strict=True)
    rows = {game_id: msgpack.decode(row) for game_id, row in kept if row}
    for game_ids in batched([game_id for game_id in fields if game_id not in rows], _PER_READ):
        # A ticker's version leaves out what a delay or a hold keeps back.
        versions = {game.game_id: game.version for game in await view.games(game_ids)}
        stored = await read_many(view.bus, list(versions), list(versions.values()))
        timelines = dict(zip(versions, stored, strict=True))
        if found := await off_the_loop(_from_rows, timelines, some.forecaster, rival, LEAGUES[some.league]):
            encoded = {fields[game_id]: msgpack.encode(row) for game_id, row in found.items()}
            await redis.pipeline(transaction=False).hset(key, mapping=encoded).execute()
            rows |= found
    return rows


def _from_rows(
    timelines: dict[str, StoredTimeline], first: str, second: str, rules: Rules
) -> dict[str, list[float]]:
    games = {}
    for game_id, timeline in timelines.items():
        won = timeline.header and timeline.header.home_won
        ours, theirs = timeline.rows.get(first), timeline.rows.get(second)
        if ours and theirs and won is not None:
            games[game_id] = (ours, won), (theirs, won)
    if not games:
        return {}
    sides = (Paths.of_games(side, rules) for side in zip(*games.values(), strict=True))
    return dict(zip(games, head_to_head(*sides).tolist(), strict=True))

"""Two forecasters' head-to-head in each finished game that they share."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from msgspec import msgpack

from winprob.audit import Paths
from winprob.audit.comparison import COLUMNS, head_to_head, swapped
from winprob.audit.paths import Floats
from winprob.batching import batched
from winprob.game.leagues import LEAGUES
from winprob.game.rules import Rules
from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS
from winprob_services.bus.messages.results import Result
from winprob_services.bus.timelines import StoredTimeline, read_many
from winprob_services.gateway.context import Context, off_the_loop
from winprob_services.gateway.state.view import View

_NO_MOMENTS = [0.0] * COLUMNS
_PER_READ = 20  # Timelines are unpacked on the event loop, which live streams share.


async def head_to_heads(
    context: Context, view: View, ours: Sequence[Result], theirs: Sequence[Result]
) -> Floats:
    """A row for each game, from the two forecasters' results in the same one or more games."""
    rival = theirs[0].forecaster
    if rival < ours[0].forecaster:
        return swapped(await head_to_heads(context, view, theirs, ours))
    rows = {one.game_id: one.versus.get(rival) for one in ours if one.versus is not None}
    # Release 0.1.0 stored none, so its games' are worked out from their rows when first wanted, and kept.
    if earlier := [one for one in ours if one.versus is None]:
        rows |= await _kept(view, earlier, rival)
        for some in batched([one for one in earlier if one.game_id not in rows], _PER_READ):
            async with context.comparing:
                rows |= await _kept(view, some, rival)  # Another request may have had its turn first.
                if missing := [one for one in some if one.game_id not in rows]:
                    rows |= await _work_out(view, missing, rival)
    return np.array([rows.get(one.game_id) or _NO_MOMENTS for one in ours])


def _field(result: Result) -> str:
    return f"{result.game_id}@{result.counted_at}"


async def _kept(view: View, results: Sequence[Result], rival: str) -> dict[str, list[float]]:
    stored = await view.bus.redis.hmget(keys.head_to_heads(results[0].key, rival), list(map(_field, results)))
    return {one.game_id: msgpack.decode(row) for one, row in zip(results, stored, strict=True) if row}


async def _work_out(view: View, results: Sequence[Result], rival: str) -> dict[str, list[float]]:
    # A ticker's version leaves out what a delay or a hold keeps back.
    versions = {game.game_id: game.version for game in await view.games([one.game_id for one in results])}
    stored = await read_many(view.bus, list(versions), list(versions.values()))
    timelines, first = dict(zip(versions, stored, strict=True)), results[0]
    rows = await off_the_loop(_from_rows, timelines, first.forecaster, rival, LEAGUES[first.league])
    if fields := {_field(one): msgpack.encode(rows[one.game_id]) for one in results if one.game_id in rows}:
        pipeline = view.bus.redis.pipeline(transaction=False)
        with suppress(*BUS_ERRORS):  # A full Redis only makes the next answer as slow as this one.
            await pipeline.hset(keys.head_to_heads(first.key, rival), mapping=fields).execute()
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

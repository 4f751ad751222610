"""Two forecasters' head-to-head in each finished game that they share."""

from collections.abc import Hashable, Sequence

import numpy as np

from winprob.audit import Paths
from winprob.audit.comparison import COLUMNS, head_to_head, swapped
from winprob.audit.paths import Floats
from winprob.game.leagues import LEAGUES
from winprob.game.rules import Rules
from winprob_services.bus.messages.results import Result
from winprob_services.bus.timelines import StoredTimeline, read_many
from winprob_services.gateway.context import Context, off_the_loop
from winprob_services.gateway.state.view import View

_NO_MOMENTS = [0.0] * COLUMNS


async def head_to_heads(
    context: Context, view: View, ours: Sequence[Result], theirs: Sequence[Result]
) -> Floats:
    """A row for each game, from the two forecasters' results in the same one or more games.

    The monitor stores it with the result. Where release 0.1.0 did not, it is worked out from the rows, once.
    """
    first, second = ours[0].forecaster, theirs[0].forecaster
    if second < first:
        return swapped(await head_to_heads(context, view, theirs, ours))

    def key(result: Result) -> Hashable:
        return result.game_id, result.counted_at, first, second

    known = context.head_to_heads
    if missing := {one.game_id: key(one) for one in ours if one.versus is None and key(one) not in known}:
        # A ticker's version leaves out what a delay or a hold keeps back.
        versions = {game.game_id: game.version for game in await view.games(list(missing))}
        stored = await read_many(view.bus, list(versions), list(versions.values()))
        timelines = dict(zip(versions, stored, strict=True))
        found = await off_the_loop(_from_rows, timelines, first, second, LEAGUES[ours[0].league])
        known.update({missing[game_id]: row for game_id, row in found.items()})
    rows = (known.get(key(one)) if one.versus is None else one.versus.get(second) for one in ours)
    return np.array([row or _NO_MOMENTS for row in rows])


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

"""Tonight's games: those that are open, and the last few to have ended."""

import heapq
import math
from collections.abc import Iterable, Mapping

from winprob.batching import batched
from winprob.game.details import OPEN
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus
from winprob_services.bus.publish import pulse
from winprob_services.gateway.state.display import ShownGame, add_display
from winprob_services.gateway.state.health import is_old
from winprob_services.gateway.state.view import History, View

MAX_FINISHED = 15  # A full night. A backfill ends thousands in a minute.
FINISHED_S = 12 * 3600

_PER_READ = 200


async def tonight(bus: Bus, delay: float = 0) -> list[ShownGame]:
    """In tip-off order, without those that are hidden."""
    view = View(History(bus, delay), delay)
    games, _ = await read_board(view)
    stale = is_old(await pulse(bus), bus.now())
    return [add_display(game, stale) for game in games if not game.hidden]


async def read_board(view: View) -> tuple[list[ShownGame], dict[str, float]]:
    """The games in tip-off order, hidden ones too, and when each ended: never, if it is open."""
    pipeline = view.bus.redis.pipeline(transaction=False)
    pipeline.zrangebyscore(keys.BOARD, f"({view.at}", "+inf", withscores=True)
    pipeline.zrevrangebyscore(keys.BOARD, view.at, view.at - FINISHED_S, 0, MAX_FINISHED, withscores=True)
    scores = {game_id.decode(): score for part in await pipeline.execute() for game_id, score in part}
    undone = await view.undone("game")
    existing = (game_id for game_id in scores if undone.get(game_id) != b"")
    games: list[ShownGame] = []
    for some in batched(existing, _PER_READ):
        games += await view.games(some)
    ended = {}
    for game in games:
        score = scores[game.game_id]
        reopened = score > view.at
        ended[game.game_id] = math.inf if game.status in OPEN else game.updated_at if reopened else score
    ended = still_on(ended, view.at)
    return in_order(game for game in games if game.game_id in ended), ended


def still_on(ended: Mapping[str, float], now: float) -> dict[str, float]:
    finished = ((at, game_id) for game_id, at in ended.items() if now - FINISHED_S <= at < math.inf)
    last = {game_id: at for at, game_id in heapq.nlargest(MAX_FINISHED, finished)}
    return last | {game_id: at for game_id, at in ended.items() if at == math.inf}


def in_order(games: Iterable[ShownGame]) -> list[ShownGame]:
    return sorted(games, key=lambda game: (game.start, game.game_id))

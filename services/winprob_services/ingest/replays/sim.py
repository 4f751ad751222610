"""The `sim` source: slates of simulated games at staggered stages, after some weeks of finished ones."""

import asyncio
import itertools
import math
from functools import partial

from msgspec.structs import replace

from winprob.game.details import Game, league_date
from winprob.game.machine import replay
from winprob.simulate.possession import simulate_games
from winprob_services.bus import keys
from winprob_services.ingest.replays.games import Rerun, Showing, backfill, each_in_a_thread, show
from winprob_services.ingest.replays.pacing import offsets, plays_before
from winprob_services.ingest.sender import Sender, patiently
from winprob_services.ingest.settings import IngestSettings

PAST_GAMES = 150
PAST_GAMES_A_DAY = 15  # The simulator uses each team once in that many.
# Where a slate's games are when it opens, as a period and a clock. The closest games get the latest.
STAGES: tuple[tuple[int, float], ...] = (
    (4, 240),
    (4, 480),
    (4, 660),
    (3, 300),
    (3, 660),
    (2, 420),
    (1, 120),
    (1, 540),
)
WAITS_S = (600, 1500)  # Until the tip-off of those that have not begun.
SLATE = len(STAGES) + len(WAITS_S)
RESUME_WITHIN_S = 3 * 3600

_DAY_S = 86_400


async def simulate(sender: Sender, settings: IngestSettings) -> None:
    """A slate's number is its seed and is kept in Redis, so replicas and restarts draw the same games."""
    redis = sender.context.bus.redis
    number = int(await patiently(lambda: redis.hget(keys.REPLAYED, "sim")) or 1)
    slate = await _slate(sender, settings, number)
    if await _is_spent(sender, number, slate):
        for showing in slate:
            await backfill(sender, showing.game)
        slate = await _slate(sender, settings, number := number + 1)
    count = settings.slates or (1 if settings.pace == math.inf else math.inf)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_backfill_the_past(sender))
        for played in itertools.count(1):
            await patiently(partial(redis.hset, keys.REPLAYED, "sim", number))
            if settings.pace == math.inf:
                for showing in slate:
                    await backfill(sender, showing.game)
            else:
                await show([showing for showing in slate if not showing.finished], settings.pace)
            if played >= count:
                break
            slate = await _slate(sender, settings, number := number + 1)


async def _opened_at(sender: Sender, number: int) -> float:
    redis, field = sender.context.bus.redis, f"sim:{number}"
    await patiently(lambda: redis.hsetnx(keys.REPLAYED, field, int(sender.now())))
    stored = await patiently(lambda: redis.hget(keys.REPLAYED, field))
    return float(stored or sender.now())


async def _is_spent(sender: Sender, number: int, slate: list[Showing]) -> bool:
    """Whether too little is left of an earlier run's slate to open on."""
    old = sender.now() - await _opened_at(sender, number) > RESUME_WITHIN_S
    return old or sum(showing.finished for showing in slate) > SLATE // 3


async def _slate(sender: Sender, settings: IngestSettings, number: int) -> list[Showing]:
    """Every game that is drawn is played, since choosing among them would bend the calibration."""
    games = await asyncio.to_thread(lambda: sorted(simulate_games(SLATE, number), key=_late_margin))
    opened_at = await _opened_at(sender, number)
    slate = []
    for game, stage in zip(games, STAGES, strict=False):
        stage = settings.start or stage
        played_s = max(offsets(game.plays, game.details.rules)[: plays_before(game.plays, *stage) + 1])
        slate.append(await _showing(sender, _dated(game, opened_at - played_s, opened_at), stage))
    for game, wait_s in zip(games[len(STAGES) :], WAITS_S, strict=True):
        tip_off = opened_at + wait_s / settings.pace
        showing = await _showing(sender, _dated(game, tip_off, opened_at), settings.start)
        if showing.due[0] == 0:
            showing.due = [offset + wait_s for offset in showing.due]
        slate.append(showing)
    return slate


async def _showing(sender: Sender, game: Rerun, start: tuple[int, float] | None) -> Showing:
    game_id = await sender.identify(game.details)
    return Showing.of(sender, game, game_id, start, await sender.ticker(game_id))


async def _backfill_the_past(sender: Sender) -> None:
    today = await _opened_at(sender, 0)
    if await patiently(lambda: sender.context.bus.redis.hexists(keys.REPLAYED, "sim:past")):
        return
    left = PAST_GAMES
    async for game in each_in_a_thread(simulate_games(PAST_GAMES, 0)):
        tip_off = today - math.ceil(left / PAST_GAMES_A_DAY) * _DAY_S
        await backfill(sender, _dated(game, tip_off, tip_off))
        left -= 1
    await patiently(lambda: sender.context.bus.redis.hset(keys.REPLAYED, "sim:past", PAST_GAMES))


def _late_margin(game: Game) -> int:
    state = replay(game.plays[: plays_before(game.plays, *STAGES[0])])[-1]
    return abs(state.home_score - state.away_score)


def _dated(game: Game, tip_off: float, night: float) -> Rerun:
    """The simulator counts time from the tip-off."""
    details = replace(game.details, date=league_date(night), tip_off=tip_off)
    return Rerun(details, [replace(play, time=tip_off + (play.time or 0)) for play in game.plays])

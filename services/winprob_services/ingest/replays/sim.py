"""The `sim` source: slates of simulated games at staggered stages, after some weeks of finished ones."""

import asyncio
import itertools
import math
from functools import partial

from msgspec.structs import replace

from winprob.game.details import Game, league_date
from winprob.game.leagues import DEFAULT_LEAGUE
from winprob.game.machine import replay
from winprob.game.rules import Rules
from winprob.simulate.possession import simulate_games
from winprob_services.bus import keys
from winprob_services.ingest.replays.games import Rerun, Showing, backfill, each_in_a_thread, show
from winprob_services.ingest.replays.pacing import offsets, plays_before
from winprob_services.ingest.sender import Sender, patiently
from winprob_services.ingest.settings import IngestSettings

PAST_GAMES = 150
PAST_GAMES_A_DAY = 15  # The simulator uses each team once in that many.
# The share of each game that is left when a slate opens. The closest games get the latest.
STAGES = tuple(left / 48 for left in (4, 8, 11, 17, 23, 31, 38, 45))
WAITS_S = (600, 1500)  # Until the tip-off of those that have not begun.
SLATE = len(STAGES) + len(WAITS_S)
RESUME_WITHIN_S = 3 * 3600

_DAY_S = 86_400


async def simulate(sender: Sender, settings: IngestSettings) -> None:
    async with asyncio.TaskGroup() as tasks:
        for rules in settings.leagues:
            tasks.create_task(_Season(sender, settings, rules).play(tasks))


class _Season:
    """One league's games. A slate's number is its seed and is kept in Redis, so replicas draw the same."""

    def __init__(self, sender: Sender, settings: IngestSettings, rules: Rules) -> None:
        self._sender = sender
        self._settings = settings
        self._rules = rules
        self._redis = sender.context.bus.redis
        self._field = f"sim-{rules.league}".removesuffix(f"-{DEFAULT_LEAGUE}")

    async def play(self, tasks: asyncio.TaskGroup) -> None:
        sender, pace = self._sender, self._settings.pace
        number = int(await patiently(lambda: self._redis.hget(keys.REPLAYED, self._field)) or 1)
        slate = await self._slate(number)
        if await self._is_spent(number, slate):
            for showing in slate:
                await backfill(sender, showing.game)
            slate = await self._slate(number := number + 1)
        count = self._settings.slates or (1 if pace == math.inf else math.inf)
        tasks.create_task(self._backfill_the_past())
        for played in itertools.count(1):
            await patiently(partial(self._redis.hset, keys.REPLAYED, self._field, number))
            if pace == math.inf:
                for showing in slate:
                    await backfill(sender, showing.game)
            else:
                await show([showing for showing in slate if not showing.finished], pace)
            if played >= count:
                break
            slate = await self._slate(number := number + 1)

    async def _opened_at(self, number: int) -> float:
        field, now = f"{self._field}:{number}", self._sender.now
        await patiently(lambda: self._redis.hsetnx(keys.REPLAYED, field, int(now())))
        stored = await patiently(lambda: self._redis.hget(keys.REPLAYED, field))
        return float(stored or now())

    async def _is_spent(self, number: int, slate: list[Showing]) -> bool:
        """Whether too little is left of an earlier run's slate to open on."""
        old = self._sender.now() - await self._opened_at(number) > RESUME_WITHIN_S
        return old or sum(showing.finished for showing in slate) > SLATE // 3

    async def _slate(self, number: int) -> list[Showing]:
        """Every game that is drawn is played, since choosing among them would bend the calibration."""
        rules, start = self._rules, self._settings.start_in(self._rules)
        drawn = simulate_games(SLATE, number, league=rules.league)
        games = await asyncio.to_thread(sorted, drawn, key=_late_margin)
        opened_at = await self._opened_at(number)
        slate = []
        for game, left in zip(games, STAGES, strict=False):
            stage = start or _moment(left, rules)
            played_s = max(offsets(game.plays, rules)[: plays_before(game.plays, *stage) + 1])
            slate.append(await self._showing(_dated(game, opened_at - played_s, opened_at), stage))
        for game, wait_s in zip(games[len(STAGES) :], WAITS_S, strict=True):
            tip_off = opened_at + wait_s / self._settings.pace
            showing = await self._showing(_dated(game, tip_off, opened_at), start)
            if showing.due[0] == 0:
                showing.due = [offset + wait_s for offset in showing.due]
            slate.append(showing)
        return slate

    async def _showing(self, game: Rerun, start: tuple[int, float] | None) -> Showing:
        game_id = await self._sender.identify(game.details)
        return Showing.of(self._sender, game, game_id, start, await self._sender.ticker(game_id))

    async def _backfill_the_past(self) -> None:
        today, field = await self._opened_at(0), f"{self._field}:past"
        if await patiently(lambda: self._redis.hexists(keys.REPLAYED, field)):
            return
        left = PAST_GAMES
        async for game in each_in_a_thread(simulate_games(PAST_GAMES, 0, league=self._rules.league)):
            tip_off = today - math.ceil(left / PAST_GAMES_A_DAY) * _DAY_S
            await backfill(self._sender, _dated(game, tip_off, tip_off))
            left -= 1
        await patiently(lambda: self._redis.hset(keys.REPLAYED, field, PAST_GAMES))


def _moment(left: float, rules: Rules) -> tuple[int, float]:
    """The period and the clock at which this share of a game is left."""
    periods_left, clock = divmod(round(left * rules.regulation_s), rules.period_s)
    return rules.periods - periods_left, clock


def _late_margin(game: Game) -> int:
    rules = game.details.rules
    state = replay(game.plays[: plays_before(game.plays, *_moment(STAGES[0], rules))], None, rules)[-1]
    return abs(state.home_score - state.away_score)


def _dated(game: Game, tip_off: float, night: float) -> Rerun:
    """The simulator counts time from the tip-off."""
    details = replace(game.details, date=league_date(night), tip_off=tip_off)
    return Rerun(details, [replace(play, time=tip_off + (play.time or 0)) for play in game.plays])

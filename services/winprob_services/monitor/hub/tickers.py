"""The hub's tickers: the latest state of every game, its indexes, and its updates."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from winprob.game.details import OPEN
from winprob.game.rules import League
from winprob.game.teams import team_key
from winprob_services.bus import keys
from winprob_services.bus.connection import Bus
from winprob_services.bus.messages.results import Pool, pool_of
from winprob_services.bus.messages.updates import Ticker, decode_ticker
from winprob_services.monitor.hub.outbox import Outbox

ON_BOARD_S = 24 * 3600
BACKFILLED_ON_BOARD = 12

_ON_AIR_S = 5
# What an operator steers by: their own decisions, and the feed's present health.
_NEVER_HELD = (
    *("held", "pinned", "typed_spread", "voided"),
    *("source", "sources", "stalled", "doubted_score"),
)


class _Shown(NamedTuple):
    ticker: Ticker
    data: bytes


class Board:
    def __init__(self, bus: Bus, backfilled: list[str]) -> None:
        self._bus = bus
        self._backfilled = backfilled
        self._shown: dict[str, _Shown] = {}  # Open games, and those in the batch.
        self._unsaved: dict[str, bytes] = {}

    async def load_open(self) -> None:
        await self.load(map(bytes.decode, await self._bus.redis.zrangebyscore(keys.BOARD, "+inf", "+inf")))

    async def load(self, game_ids: Iterable[str]) -> None:
        if missing := [game_id for game_id in game_ids if game_id not in self._shown]:
            for data in filter(None, await self._bus.redis.hmget(keys.GAMES, missing)):
                ticker = decode_ticker(data)
                self._shown[ticker.game_id] = _Shown(ticker, data)

    def alerts_of(self, game_id: str) -> list[str]:
        return self._shown[game_id].ticker.alerts if game_id in self._shown else []

    def live_starts(self, league: League, pool: Pool) -> list[float]:
        live = (shown.ticker for shown in self._shown.values() if shown.ticker.status == "live")
        games = (ticker for ticker in live if not ticker.series and ticker.league == league)
        return [ticker.start for ticker in games if pool_of(ticker.origin, ticker.season_type) == pool]

    def show(self, ticker: Ticker, splices: bytes, out: Outbox, *, is_backfill: bool) -> None:
        before, before_data = self._shown.get(ticker.game_id, (None, None))
        if before and ticker.held:
            operators = {name: getattr(ticker, name) for name in _NEVER_HELD}
            ticker, splices = replace(before, **operators), b"[]"
            if ticker == before:
                return
        data = self._unsaved[ticker.game_id] = json.encode(ticker)
        self._shown[ticker.game_id] = _Shown(ticker, data)
        out.update("game", ticker.game_id, b'{"game":%b,"splices":%b}' % (data, splices), before_data)
        if not ticker.hidden:
            out.add("PUBLISH", keys.GAMES_CHANNEL, data)
        if before is None or _place(before) != _place(ticker):
            _index(before, ticker, out)
            self._place_on_board(before, ticker, out, backfill=is_backfill and ticker.origin != "live")

    def _place_on_board(self, before: Ticker | None, ticker: Ticker, out: Outbox, *, backfill: bool) -> None:
        if ticker.series:
            out.add("ZREM", keys.BOARD, ticker.game_id)
        elif ticker.status in OPEN:
            out.add("ZADD", keys.BOARD, "+inf", ticker.game_id)
            if ticker.game_id in self._backfilled:
                self._backfilled.remove(ticker.game_id)
        elif before is None or before.status in OPEN:
            out.add("ZADD", keys.BOARD, out.now, ticker.game_id)
            if backfill:
                self._backfilled.append(ticker.game_id)
        # A backfill shows its last few games on an idle board, and none beside tonight's real ones.
        while self._backfilled and (len(self._backfilled) > BACKFILLED_ON_BOARD or self._has_real_games()):
            out.add("ZREM", keys.BOARD, self._backfilled.pop(0))

    def _has_real_games(self) -> bool:
        return any(
            shown.ticker.origin == "live" and not shown.ticker.series for shown in self._shown.values()
        )

    def save(self, out: Outbox) -> None:
        out.set_fields(keys.GAMES, self._unsaved)
        for game_id in self._unsaved:
            if (ticker := self._shown[game_id].ticker).status not in OPEN or ticker.series:
                del self._shown[game_id]
        self._unsaved = {}

    def sweep(self, out: Outbox) -> None:
        out.add("ZREMRANGEBYSCORE", keys.BOARD, "-inf", out.now - ON_BOARD_S)
        in_play = (shown.ticker for shown in self._shown.values() if shown.ticker.status == "live")
        if any(ticker.origin == "live" and not ticker.stalled for ticker in in_play):
            out.add("SET", keys.ON_AIR, 1, "EX", _ON_AIR_S)


_names = attrgetter("home", "away", "home_name", "away_name")


def _place(ticker: Ticker) -> tuple[object, ...]:
    return ticker.status in OPEN, ticker.start, ticker.league, ticker.series, _names(ticker)


def _indexes(ticker: Ticker) -> list[str]:
    if ticker.series:
        return [keys.SERIES_BY_START]
    teams = {team_key(name, ticker.rules.league) for name in _names(ticker) if name}
    return [keys.GAMES_BY_START, *map(keys.games_of, teams)]


def _index(before: Ticker | None, ticker: Ticker, out: Outbox) -> None:
    for key in _indexes(before) if before else ():
        out.add("ZREM", key, ticker.game_id)
    for key in _indexes(ticker):
        out.add("ZADD", key, ticker.start, ticker.game_id)
    if ticker.league:
        out.add("SADD", keys.LEAGUES, ticker.league)

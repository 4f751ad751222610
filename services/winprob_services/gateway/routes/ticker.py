"""Flat rows with fixed keys, for graphics systems that poll a table."""

from typing import Literal

from aiohttp import web
from msgspec import Struct

from winprob.game.details import OPEN, Origin, Status
from winprob_services.gateway.context import Context, Endpoint, off_the_loop
from winprob_services.gateway.queries import GameFilter
from winprob_services.gateway.replies import CSV, JSON, XML, as_csv, as_xml, json_reply, reply
from winprob_services.gateway.routes.games import chosen_or_hidden_games
from winprob_services.gateway.state.display import Game


class TickerQuery(GameFilter):
    format: Literal["json", "csv", "xml"] = "json"


class FlatRow(Struct, kw_only=True):
    """One game, with no nesting and no nulls. While it is stale, `age_s` is the age of its numbers."""

    game_id: str
    date: str
    home: str
    away: str
    home_name: str
    away_name: str
    home_score: str
    away_score: str
    home_pct: str
    away_pct: str
    home_percent: float
    away_percent: float
    p_home: float
    headline: str
    status: Status
    status_text: str
    period: str
    clock: str
    ball: str
    home_peak: str
    away_peak: str
    leverage: str
    spread: str
    last_play: str
    origin: Origin
    marks: str
    held: bool
    stale: bool
    age_s: int


def flatten(game: Game, now: float) -> FlatRow:
    display = game.display
    return FlatRow(
        game_id=game.game_id,
        date=str(game.date or ""),
        home=display.home,
        away=display.away,
        home_name=display.home_name,
        away_name=display.away_name,
        home_score=display.home_score,
        away_score=display.away_score,
        home_pct=display.home_pct,
        away_pct=display.away_pct,
        home_percent=display.home_percent,
        away_percent=display.away_percent,
        p_home=game.p_home,
        headline=display.headline,
        status=game.status,
        status_text=display.status,
        period=display.period,
        clock=display.clock,
        ball={"home": display.home, "away": display.away, None: ""}[game.ball],
        home_peak=display.home_peak,
        away_peak=display.away_peak,
        leverage=display.leverage,
        spread=display.spread,
        last_play=game.text,
        origin=game.origin,
        marks=" · ".join(display.marks),
        held=game.held,
        stale=game.stale,
        age_s=max(0, int(now - game.updated_at)) if game.stale else 0,
    )


async def get_ticker(context: Context, request: web.Request, query: TickerQuery) -> web.Response:
    """Tonight's games, or those named, as flat rows. The format may also be an ending: /ticker.csv."""
    games = await chosen_or_hidden_games(context, query)
    if query.team and not query.game:
        games = _of_teams(games, query.team)
    rows = [flatten(game, context.bus.now() - query.delay) for game in games if not game.hidden]
    match request.match_info.get("ending", query.format):
        case "csv":
            return reply(request, await off_the_loop(as_csv, rows, FlatRow.__struct_fields__), CSV)
        case "xml":
            return reply(request, as_xml(rows, "games", "game"), XML)
    return json_reply(request, rows)


def _of_teams(games: list[Game], teams: tuple[str, ...]) -> list[Game]:
    """A graphic that is bound to the first row must show the game that is on, or nothing if it is hidden."""
    games = sorted(games, key=_precedence)
    first = {team: game for game in reversed(games) for team in (game.home, game.away) if team in teams}
    on_air = {team for team, game in first.items() if not game.hidden}
    return [game for game in games if game.home in on_air or game.away in on_air]


def _precedence(game: Game) -> tuple[int, float]:
    """Live games, then the next to come, then the last to have been played."""
    return (game.status != "live", game.start) if game.status in OPEN else (2, -game.start)


ENDPOINTS = [Endpoint("/ticker", get_ticker, TickerQuery, list[FlatRow], (JSON, CSV, XML))]
ALIASES = [Endpoint("/ticker.{ending:json|csv|xml}", get_ticker, TickerQuery, None)]

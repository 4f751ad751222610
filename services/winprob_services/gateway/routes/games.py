"""The routes that list games and give one game."""

from typing import Annotated

from aiohttp import web
from pydantic import Field

from winprob.game.details import OPEN, Status
from winprob_services.bus import keys
from winprob_services.bus.hiding import hidden_games
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.paging import Listing, Place
from winprob_services.gateway.queries import PAGE, After, Date, DateRange, Delayed, GameFilter, Limit
from winprob_services.gateway.replies import json_reply, page_reply
from winprob_services.gateway.routes.lookup import Lookup, look_up
from winprob_services.gateway.state.display import ShownGame, add_display, decode_game
from winprob_services.gateway.state.tonight import read_board
from winprob_services.web.refusals import Refusal


class GamesQuery(GameFilter):
    tonight: Annotated[
        bool, Field(description="Only the open games and the last to end, all by tip-off.")
    ] = False
    date: Date | None = None
    since: Date | None = Field(default=None, alias="from")
    to: Date | None = None
    status: tuple[Status, ...] = ()
    series: Annotated[bool, Field(description="List outside series instead of games.")] = False
    limit: Limit = PAGE
    after: After = ""

    @property
    def dates(self) -> DateRange:
        return DateRange(self.date or self.since, self.date or self.to)

    def matches(self, game: ShownGame) -> bool:
        return (
            game.series == self.series
            and (not self.status or game.status in self.status)
            and self.dates.holds(game.date)
            and self.wants(game)
        )


async def list_games(context: Context, request: web.Request, query: GamesQuery) -> web.Response:
    """The stored games, newest first."""
    view, stale = context.view(query.delay), context.health.stale(query.delay)
    if query.tonight:
        games = await chosen_games(context, GameFilter(delay=query.delay))
        return json_reply(request, list(filter(query.matches, games))[: query.limit])
    hidden = await hidden_games(context.bus)

    def select(data: bytes) -> ShownGame | None:
        game = decode_game(data)
        game.hidden = game.game_id in hidden
        return add_display(game, stale) if query.matches(game) and not game.hidden else None

    listing = Listing(view, "game", _indexes(query), select, lambda game: Place(game.start, game.game_id))
    listing.lowest, listing.highest = query.dates.starts()
    if query.game:
        listing.among = query.game
    elif query.status and set(query.status) <= set(OPEN) and not query.series:
        listing.among = [game.game_id for game in await read_board(view)]
    return page_reply(request, *await listing.page(query.limit, query.after))


async def get_game(context: Context, request: web.Request, query: Delayed) -> web.Response:
    """One game, or one outside series."""
    game = await find_game(context, request, query)
    return json_reply(request, add_display(game, context.health.stale(query.delay)))


async def chosen_games(context: Context, query: GameFilter) -> list[ShownGame]:
    """The games that are named, or else tonight's."""
    return [game for game in await chosen_or_hidden_games(context, query) if not game.hidden]


async def chosen_or_hidden_games(context: Context, query: GameFilter) -> list[ShownGame]:
    view, stale = context.view(query.delay), context.health.stale(query.delay)
    games = await view.games(query.game) if query.game else await read_board(view)
    return [add_display(game, stale) for game in games if query.wants_teams(game)]


async def find_game(context: Context, request: web.Request, query: Delayed) -> ShownGame:
    for game in await context.view(query.delay).games([game_id_of(request)]):
        if not game.hidden and query.wants_league(game.league):
            return game
    raise no_such_game(request)


def game_id_of(request: web.Request) -> str:
    return request.match_info["id"].encode(errors="replace").decode()


def no_such_game(request: web.Request) -> Refusal:
    return Refusal(404, f"no game {game_id_of(request)[:100]!r}")


def _indexes(query: GamesQuery) -> list[str]:
    if query.series:
        return [keys.SERIES_BY_START]
    if len(query.team) == 1 and not query.game:
        return list(map(keys.games_of, query.team_keys(query.team[0])))
    return [keys.GAMES_BY_START]


ENDPOINTS = [
    Endpoint("/games", list_games, GamesQuery, list[ShownGame]),
    Endpoint("/games/{id}", get_game, Delayed, ShownGame),
    Endpoint("/lookup", look_up, GameFilter, Lookup),
]

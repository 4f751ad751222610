"""The route that serves a card."""

from typing import Annotated

from aiohttp import web
from msgspec import json
from pydantic import Field

from winprob.errors import InputError
from winprob_services.bus import timelines
from winprob_services.gateway.branding.routes import shown_file
from winprob_services.gateway.branding.themes import DEFAULT_THEME, find_theme
from winprob_services.gateway.cards.content import Card, Shape
from winprob_services.gateway.context import Context, Endpoint, off_the_loop
from winprob_services.gateway.queries import Delayed
from winprob_services.gateway.replies import PNG, download, reply
from winprob_services.gateway.routes.games import find_game
from winprob_services.gateway.routes.timelines import story_of
from winprob_services.gateway.state.display import add_display


class CardQuery(Delayed):
    shape: Shape = "wide"
    theme: Annotated[str, Field(description="The name of a theme.")] = DEFAULT_THEME


async def get_card(context: Context, request: web.Request, query: CardQuery) -> web.Response:
    """The game's score and chart as a picture."""
    game = add_display(await find_game(context, request, query), context.health.stale(query.delay))
    if game.series:
        raise InputError(f"{game.game_id[:100]!r} is an outside series, and only a game has a card")
    theme = await find_theme(context.bus, query.theme)

    async def make() -> bytes:
        async with context.card_queue.turn():
            timeline = await timelines.read(context.bus, game.game_id, game.version)
            card = Card(
                game,
                timeline.rows.get(game.forecaster, []),
                await story_of(context, game, game.forecaster),
                theme,
                logo=await shown_file(context, theme, "logo"),
                sponsor=await shown_file(context, theme, "sponsor"),
                font=await shown_file(context, theme, "font"),
            )
            return await off_the_loop(_draw, card, query.shape)

    picture = await context.cards.get((json.encode(game), theme, query.shape), make)
    return reply(request, picture, PNG, download(f"{game.game_id}-{query.shape}.png", "inline"))


def _draw(card: Card, shape: Shape) -> bytes:
    from winprob_services.gateway.cards.layout import draw  # Pillow is slow to import.

    return draw(card, shape)


ENDPOINTS = [Endpoint("/games/{id}/card.png", get_card, CardQuery, None, (PNG,))]

"""The operator's routes: hide, hold or void a game, pin its source, correct its spread."""

from typing import Annotated

from aiohttp import web
from msgspec import Struct, json
from pydantic import Field

from winprob.errors import InputError
from winprob.game.details import MAX_SPREAD
from winprob_services.bus.hiding import hidden_games, set_hidden
from winprob_services.bus.messages.inputs import Control
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.forms import Form, read_json
from winprob_services.gateway.queries import LeagueFilter, Query
from winprob_services.gateway.replies import json_reply
from winprob_services.gateway.routes.games import game_id_of, no_such_game
from winprob_services.gateway.state.display import ShownGame, add_display
from winprob_services.gateway.state.tonight import in_order, read_board
from winprob_services.web.access import ACCESS

SOURCE = "control"


class Decision(Form):
    """What is left out stays as it was."""

    hidden: bool | None = None
    held: bool | None = None
    pinned: Annotated[str | None, Field(description="One of the game's `sources`, or empty to unpin.")] = None
    voided: Annotated[bool | None, Field(description="Whether calibration leaves the game out.")] = None
    home_spread: Annotated[
        float | None, Field(ge=-MAX_SPREAD, le=MAX_SPREAD, description="Null removes a typed one.")
    ] = Field(default_factory=lambda: None)  # So that the schema does not give null as its default.

    @property
    def removes_spread(self) -> bool:
        return self.home_spread is None and "home_spread" in self.model_fields_set

    @property
    def concerns_the_model(self) -> bool:
        return self.removes_spread or bool(self.model_dump(exclude={"hidden"}, exclude_none=True))


class Accepted(Struct):
    accepted: bool


async def list_controlled(context: Context, request: web.Request, query: LeagueFilter) -> web.Response:
    """Tonight's games, and every hidden game."""
    request.app[ACCESS].require_write_token(request)
    view = context.view(0)
    games = await read_board(view)
    games += await view.games(list(await hidden_games(context.bus) - {game.game_id for game in games}))
    games = [game for game in games if query.wants_league(game.league)]
    return json_reply(request, [add_display(game, context.health.stale(0)) for game in in_order(games)])


async def control_game(context: Context, request: web.Request, _: Query) -> web.Response:
    """Hide or hold a game on every output, pin its source, or correct its spread."""
    decision = read_json(await request.read(), Decision)
    if decision.hidden is None and not decision.concerns_the_model:
        raise InputError(f"give at least one of {', '.join(Decision.model_fields)}")
    if not (games := await context.view(0).games([game_id_of(request)])):
        raise no_such_game(request)
    [game] = games
    if decision.pinned and decision.pinned not in game.sources:
        sources = ", ".join(game.sources) or "none"
        raise InputError(f"no source {decision.pinned[:100]!r} for this game: it has {sources}")
    if decision.hidden is not None:
        await set_hidden(context.bus, game, decision.hidden)
    if decision.concerns_the_model:
        await context.publisher.publish([_for_the_model(game.game_id, decision, context.bus.now())])
    return web.json_response(body=json.encode(Accepted(True)), status=202)


def _for_the_model(game_id: str, decision: Decision, now: float) -> Control:
    stamp = (game_id, SOURCE, now, 0, False)
    return Control(
        *stamp,
        held=decision.held,
        pinned=decision.pinned,
        voided=decision.voided,
        home_spread=decision.home_spread,
        removes_spread=decision.removes_spread,
    )


ENDPOINTS = [
    Endpoint("/control", list_controlled, LeagueFilter, list[ShownGame], operators_only=True),
    Endpoint(
        "/games/{id}/control", control_game, Query, Accepted, body=Decision, status=202, operators_only=True
    ),
]

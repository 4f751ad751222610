"""The leagues, with what a page or a graphic needs of their rules."""

from aiohttp import web
from msgspec.structs import asdict

from winprob.game.leagues import LEAGUES
from winprob.game.plays import MAX_PERIOD
from winprob.game.rules import Rules
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.queries import LeagueFilter
from winprob_services.gateway.replies import json_reply


class ShownRules(Rules, frozen=True, kw_only=True, gc=False):
    """A league's rules. The first of `period_names` is period 1's."""

    period_names: list[str]


SHOWN = [
    ShownRules(**asdict(rules), period_names=[rules.period_name(n) for n in range(1, MAX_PERIOD + 1)])
    for rules in LEAGUES.values()
]


async def list_leagues(context: Context, request: web.Request, query: LeagueFilter) -> web.Response:
    """Every league that can be scored, with its rules."""
    return json_reply(request, [rules for rules in SHOWN if query.wants_league(rules.league)])


ENDPOINTS = [Endpoint("/leagues", list_leagues, LeagueFilter, list[ShownRules])]

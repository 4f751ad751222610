"""The feeds that refuse us or cannot be reached."""

from aiohttp import web

from winprob_services.bus import notices
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.queries import LeagueFilter
from winprob_services.gateway.replies import json_reply


async def list_notices(context: Context, request: web.Request, _: LeagueFilter) -> web.Response:
    """What is wrong with each feed now. The list is empty while every feed answers.

    A feed may carry several leagues, so its notice passes any `league`.
    """
    return json_reply(request, await notices.read(context.bus))


ENDPOINTS = [Endpoint("/notices", list_notices, LeagueFilter, list[notices.Notice])]

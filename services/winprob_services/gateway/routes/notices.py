"""The feeds that refuse us or cannot be reached."""

from aiohttp import web

from winprob_services.bus import notices
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.queries import LeagueFilter
from winprob_services.gateway.replies import json_reply


async def list_notices(context: Context, request: web.Request, query: LeagueFilter) -> web.Response:
    """What is wrong with each feed now. The list is empty while every feed answers.

    `league` leaves out the feeds that follow only other leagues.
    """
    standing = await notices.read(context.bus)
    return json_reply(
        request, [one for one in standing if not one.leagues or any(map(query.wants_league, one.leagues))]
    )


ENDPOINTS = [Endpoint("/notices", list_notices, LeagueFilter, list[notices.Notice])]

"""The feeds that refuse us or cannot be reached."""

from aiohttp import web

from winprob_services.bus import notices
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.queries import Query
from winprob_services.gateway.replies import json_reply


async def list_notices(context: Context, request: web.Request, _: Query) -> web.Response:
    """What is wrong with each feed now. The list is empty while every feed answers."""
    return json_reply(request, await notices.read(context.bus))


ENDPOINTS = [Endpoint("/notices", list_notices, Query, list[notices.Notice])]

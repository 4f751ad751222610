"""The route that lists alerts."""

from aiohttp import web

from winprob.alerts.alert import AlertStatus
from winprob_services.bus import keys
from winprob_services.bus.hiding import hidden_games
from winprob_services.gateway.context import Context, Endpoint
from winprob_services.gateway.paging import Listing, Place
from winprob_services.gateway.queries import PAGE, After, AlertFilter, Limit
from winprob_services.gateway.replies import page_reply
from winprob_services.gateway.state.display import ShownAlert, decode_alert


class AlertsQuery(AlertFilter):
    status: tuple[AlertStatus, ...] = ()
    limit: Limit = PAGE
    after: After = ""


async def list_alerts(context: Context, request: web.Request, query: AlertsQuery) -> web.Response:
    """Alerts, the last to change first. Retracted ones are listed too, and those found by a backfill."""
    view = context.view(query.delay)
    hidden = await hidden_games(context.bus)

    def select(data: bytes) -> ShownAlert | None:
        alert = decode_alert(data)
        wanted = query.wants_alert(alert) and (not query.status or alert.status in query.status)
        return alert if wanted and alert.game_id not in hidden else None

    listing = Listing(
        view, "alert", [keys.ALERTS_BY_TIME], select, lambda alert: Place(alert.at, alert.order)
    )
    listing.reorders_ties = True
    if query.delay:
        listing.highest = view.at
    if query.game and await context.bus.redis.exists(keys.INDEXED):
        listing.indexes = list(map(keys.alerts_of, query.game))
    return page_reply(request, *await listing.page(query.limit, query.after))


ENDPOINTS = [Endpoint("/alerts", list_alerts, AlertsQuery, list[ShownAlert])]

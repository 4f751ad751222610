"""Posting alerts to one webhook: in order, signed, and again until it takes them."""

import asyncio
import hmac
import html
import logging
import time
from base64 import b64encode
from hashlib import sha256
from itertools import count

import aiohttp
from msgspec import json

from winprob_services.bus.connection import Bus
from winprob_services.gateway.announcements import announcements, backoff
from winprob_services.gateway.metrics import Metrics
from winprob_services.gateway.receivers import Webhook
from winprob_services.gateway.shown import ShownAlert

log = logging.getLogger(__name__)

TIMEOUT_S = 10
RETRY_FOR_S = 24 * 3600
# These refuse the alert itself, and trying for a day would hold up those behind it.
REFUSALS = (400, 413, 422)
TRIES_IF_REFUSED = 3


async def deliver(bus: Bus, webhook: Webhook, metrics: Metrics) -> None:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_S)) as session:
        async for alert in announcements(bus, webhook.key, webhook.options):
            outcome = await _post_until_taken(session, webhook, alert, metrics)
            metrics.deliveries.labels("webhook", outcome).inc()


def slack_body(alert: ShownAlert) -> dict[str, object]:
    marks = "".join(f"[{mark}] " for mark in alert.marks)
    status = "" if alert.status == "raised" else f"{alert.status.capitalize()}: "
    game = f"{alert.away} at {alert.home}" if alert.home and alert.away else ""
    context = ", ".join(filter(None, (game, alert.when)))
    text = f"{marks}{status}{alert.text}" + (f" ({context})" if context else "")
    # Slack reads <...> as a link or a mention even with formatting off.
    return {"text": html.escape(text, quote=False), "mrkdwn": False}


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    signed = f"{message_id}.{timestamp}.".encode() + body
    return "v1," + b64encode(hmac.digest(secret.encode(), signed, "sha256")).decode()


async def _post_until_taken(
    session: aiohttp.ClientSession, webhook: Webhook, alert: ShownAlert, metrics: Metrics
) -> str:
    waits = backoff()
    for tries in count(1):
        try:
            if 200 <= (status := await _post(session, webhook, alert)) < 300:
                return "sent"
            problem = f"status {status}"
        except (aiohttp.ClientError, OSError, ValueError) as error:
            status, problem = 0, type(error).__name__  # Its message would quote the URL.
        if time.time() - alert.at > RETRY_FOR_S or (status in REFUSALS and tries >= TRIES_IF_REFUSED):
            break
        if tries == 1:
            log.warning("%s failed (%s); trying again", webhook, problem)
        metrics.deliveries.labels("webhook", "failed").inc()
        await asyncio.sleep(next(waits))
    log.error("gave up sending alert %s to %s (%s)", alert.id, webhook, problem)
    return "abandoned"


async def _post(session: aiohttp.ClientSession, webhook: Webhook, alert: ShownAlert) -> int:
    body = json.encode(slack_body(alert) if webhook.options.format == "slack" else alert)
    message_id = sha256(f"{alert.id} {alert.status} {alert.at}".encode()).hexdigest()[:32]
    timestamp = str(int(time.time()))
    headers = {"Content-Type": "application/json", "Webhook-Id": message_id, "Webhook-Timestamp": timestamp}
    if webhook.secret:
        headers["Webhook-Signature"] = signature(webhook.secret, message_id, timestamp, body)
    async with session.post(webhook.url, data=body, headers=headers, allow_redirects=False) as response:
        return response.status

"""From a play to a notification, through the real Prometheus and Alertmanager and the shipped files."""

import asyncio
import re
from functools import partial

import pytest

from tests.deploy.compose import Deployment, fetch
from tests.gateway.receiving import receiver  # noqa: F401
from tests.stack import until

PLAYS = [
    {"play_id": f"{clock}", "period": 4, "clock": clock, "home_score": 100, "away_score": away}
    for clock, away in ((30, 97), (8, 98), (1, 101))
]
GROUP_INTERVAL_S = 1  # In place of the minute between an ordinary group's notifications.


def post(site, play):
    token = site.env["WINPROB_WRITE_TOKEN"]
    body = {"game_id": "final", "home": "SAS", "away": "NYK"} | play
    return fetch(site.url("ingest", "/api/v1/plays"), body, Authorization=f"Bearer {token}")


def a_swing_that_is_undone(site, url):
    """A webhook is added as a user would add it, with its default of sending "resolved"."""
    file = site.folder / "deploy" / "alertmanager" / "alertmanager.yml"
    text = file.read_text().replace(
        "name: analysts", f"name: analysts\n    webhook_configs: [{{url: '{url}'}}]"
    )
    file.write_text(re.sub("group_interval: 1m", f"group_interval: {GROUP_INTERVAL_S}s", text))
    site.up("valkey", "mosquitto", "alertmanager", "prometheus", "ingest", "model", "monitor", "gateway")
    for play in PLAYS:
        until(partial(post, site, play))
    [swing] = until(lambda: fetch(site.url("gateway", "/api/v1/alerts?kind=swing")))
    firing = site.url("alertmanager", "/api/v2/alerts?filter=kind=swing")
    until(lambda: fetch(firing))
    post(site, PLAYS[-1] | {"away_score": 98})
    until(lambda: not fetch(firing))
    return swing


@pytest.fixture
def site(tmp_path):
    with Deployment(tmp_path / "site", SOURCES="") as site:
        yield site


async def test_a_swings_sentence_is_delivered_once_and_never_resolved(site, receiver):  # noqa: F811
    swing = await asyncio.to_thread(a_swing_that_is_undone, site, f"{receiver.url}/analysts")
    await asyncio.sleep(3 * GROUP_INTERVAL_S)
    notifications = receiver.got("/analysts")
    assert {one["status"] for one in notifications} == {"firing"}
    [told] = [one for one in notifications if one["commonLabels"]["kind"] == "swing"]
    assert told["commonAnnotations"]["summary"] == f"NYK at SAS: {swing['text']}"
    assert swing["text"].startswith("Knicks went from ") and "1 game in" in swing["text"]

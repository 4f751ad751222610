"""A feed's refusal reaches the pages from another process, and never the overlay."""

import os
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.needs import command
from tests.pages.studio import IN_ONE_BROWSER, PHONE
from tests.stack import started
from winprob_services.gateway.pages import PAGES

pytestmark = IN_ONE_BROWSER


class Scoreboard(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(b'{"events": []}')

    def log_message(self, *_):
        pass


@pytest.fixture
def espn(run):
    """It refuses an ingest of its own until its `status` is changed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Scoreboard) as server:
        server.status = 403
        Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        arguments = command("ingest", "espn", "--espn-url", url, "--poll-seconds", 0.02, "--port", 0)
        with started(
            arguments, env=os.environ | {"WINPROB_REDIS_URL": run.redis_url}, stderr=subprocess.DEVNULL
        ):
            yield server
        server.shutdown()


def test_a_refusal_shows_on_every_page_but_the_overlay_until_the_feed_answers(visit, replay, gateway, espn):
    replay().to(1)
    overlay, page = visit("/overlay"), visit("/", PHONE)
    for address in PAGES:
        page.goto(gateway.address(address, delay=30))
        expect(page.locator("#notices")).to_contain_text("ESPN refuses our requests (HTTP 403). It screens")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(overlay.locator(".pct").first).to_be_visible()
    assert "ESPN" not in overlay.content()
    espn.status = 200
    expect(page.locator("#notices")).to_be_hidden()

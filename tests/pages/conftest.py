"""Chromium is costly, so these tests share one browser and one winprob."""

import re

import pytest
from playwright.sync_api import expect

from tests.pages.studio import DESKTOP, IN_REGULATION, Gateway, Replay, chromium, real_game, unlock
from tests.stack import PATIENCE_S, running

# What the browser itself prints when a request fails or a field cannot take a value or a font.
# A test that causes one says so.
FAILED_REQUEST = re.compile("Failed to load resource|WebSocket connection to|The specified value|OTS parsing")
# A game can be hidden while a request for it is on its way. Its graphics are asked for at each change.
NOT_FOUND = re.compile(r"status of 404 .*/api/v1/games/([^/]+)/(\w+)")


def was_hidden_meanwhile(fault, run):
    if not (found := NOT_FOUND.search(fault)):
        return False
    hidden = [game["game_id"] for game in run.get("/api/v1/control") if game["hidden"]]
    return found[2] == "graphics" or found[1] in hidden


# Playwright keeps an event loop running, so it must be gone before another package's tests start theirs.
@pytest.fixture(scope="package")
def context():
    expect.set_options(timeout=1000 * PATIENCE_S / 3)
    with chromium() as browser:
        yield browser.new_context(locale="en-US", timezone_id="America/New_York", reduced_motion="reduce")


@pytest.fixture(scope="package")
def run(tmp_path_factory):
    with running("--shadow-models", "brownian", data_dir=tmp_path_factory.mktemp("run")) as run:
        yield run


@pytest.fixture(scope="package")
def impatient_run(tmp_path_factory):
    """One in which a feed stalls after two seconds without a play."""
    with running("--stall-no-play", 2, data_dir=tmp_path_factory.mktemp("impatient")) as run:
        yield run


@pytest.fixture
def impatient_replay(impatient_run):
    return Replay(impatient_run, real_game(IN_REGULATION))


@pytest.fixture(scope="package")
def gateway(run):
    gateway = Gateway(run.redis_url)
    gateway.start()
    yield gateway
    gateway.stop()


@pytest.fixture
def replay(run):
    """Starts a real game. Afterwards it is hidden, so that each test begins with an empty night."""
    games = []

    def start(name=IN_REGULATION, **details):
        games.append(Replay(run, real_game(name), **details))
        return games[-1]

    yield start
    for game in games:
        game.leave()


@pytest.fixture
def visit(replay, context, gateway, run):
    """Opens a page. The test fails if any page logs an error or asks another host for anything."""
    pages, faults = [], []

    def open_page(path, size=DESKTOP, *, server=gateway, failures=False, before=None, **options):
        def logged(message):
            if message.type in ("error", "warning") and not (failures and FAILED_REQUEST.match(message.text)):
                faults.append(f"{message.text} {message.location['url']}")

        def asked(request):
            if not request.url.removeprefix("blob:").startswith(server.url):
                faults.append(request.url)

        pages.append(page := context.new_page())
        page.set_viewport_size(size)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", asked)
        if before:
            before(page)
        page.goto(gateway.address(path, **options).replace(gateway.url, server.url))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert [fault for fault in faults if not was_hidden_meanwhile(fault, run)] == []


@pytest.fixture
def control(visit):
    """Opens Control, unlocked."""

    def open_control(*size, **options):
        unlock(page := visit("/control", *size, **options))
        return page

    return open_control

"""A browser, a running winprob and real games to play into it, one stretch at a time."""

import datetime
import itertools
import json
import math
import os
import re
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import cache
from urllib.parse import urlencode

import msgspec
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.needs import command, program, real_data
from tests.stack import Run, free_port, started, until
from winprob.feeds.files.games import read_games
from winprob.feeds.pushed.message import Message

IN_ONE_BROWSER = pytest.mark.xdist_group("pages")
READ_TOKEN = "read & only"
DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 360, "height": 740}
TELEVISION = {"width": 1920, "height": 1080}

IN_REGULATION = "0022400196"
TRIPLE_OVERTIME = "0022100748_3ot"

CUT_OFF = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent)"

_CHROMIUM_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_serial = itertools.count(1)


@contextmanager
def chromium():
    with sync_playwright() as playwright, launch(playwright.chromium) as browser:
        yield browser


def launch(browser_type, back_forward_cache=False):
    ignored = ["--disable-back-forward-cache"] if back_forward_cache else []
    return browser_type.launch(
        executable_path=program("chromium"), args=_CHROMIUM_FLAGS, ignore_default_args=ignored
    )


@cache
def real_game(name):
    files = [real_data(f"feeds/nba_live/playbyplay_{name}.json")]
    [game] = read_games(files, real_data("games.csv"), pytest.fail)
    return game


def _pushed(play):
    return {
        name: value for name, value in msgspec.to_builtins(play).items() if name in Message.__struct_fields__
    }


def listed(run, game_id):
    return next(game for game in run.get("/api/v1/control") if game["game_id"] == game_id)


def leave(run, game_id):
    """End the game and hide it. While it was open, a hidden game would keep its place on the overlay."""
    run.post("/api/v1/plays", {"game_id": game_id, "status": "abandoned"})
    run.post(f"/api/v1/games/{game_id}/control", {"hidden": True, "held": False})
    until(lambda: listed(run, game_id)["status"] in ("abandoned", "final"))


class Replay:
    """A real game under an id and a date of its own, so that any number of tests can use it."""

    def __init__(self, run, game, **details):
        number = next(_serial)
        self.run, self.plays, self.rules, self.sent = run, game.plays, game.details.rules, 0
        self.date = str(datetime.date(2021, 1, 1) + datetime.timedelta(number))
        self.id = f"game-{number}"
        own = {name: getattr(game.details, name) for name in ("home", "away", "home_spread")}
        self.send(own | {"date": self.date, "origin": "replay", "league": self.rules.league} | details)
        self.wait(lambda state: True)

    def send(self, *messages):
        self.run.post("/api/v1/plays", [message | {"game_id": self.id} for message in messages])

    def to(self, period, clock=0):
        """Play on to that moment, and return the game as the API then has it."""
        elapsed = self.rules.elapsed
        count = sum(elapsed(play.period, play.clock) <= elapsed(period, clock) for play in self.plays)
        return self.step(count - self.sent)

    def push(self, count):
        self.send(*map(_pushed, self.plays[self.sent : self.sent + count]))
        self.sent += count

    def step(self, count):
        self.push(count)
        return self.wait(lambda state: state["rows"] == self.sent)

    def finish(self):
        return self.step(len(self.plays) - self.sent)

    def correct(self, index, **changes):
        version = self.state()["version"]
        play = _pushed(self.plays[index])
        self.send(play | {"revision": play.get("revision", 0) + version} | changes)
        return self.wait(lambda state: state["version"] > version)

    def basket(self, team):
        """The index of that side's latest three-pointer."""
        sent = enumerate(self.plays[: self.sent])
        return max(index for index, play in sent if play.points == 3 and play.team == team)

    def control(self, **decision):
        self.run.post(f"/api/v1/games/{self.id}/control", decision)

    def leave(self):
        leave(self.run, self.id)

    def listed(self):
        return listed(self.run, self.id)

    def state(self):
        return self.run.get(f"/api/v1/games/{self.id}")

    def rows(self):
        return self.run.get(f"/api/v1/games/{self.id}/timeline")

    def wait(self, condition):
        return until(lambda: condition(state := self.state()) and state)


def shows(element, game):
    """Wait until `element` has the game as the API has it, away side first."""
    display = game["display"]
    expect(element.locator(".status")).to_have_text(display["status"])
    for selector, ending in ((".code", ""), (".score", "_score"), (".pct", "_pct")):
        expect(element.locator(selector)).to_have_text([display[side + ending] for side in ("away", "home")])


# The heights of a path's points on the game chart, from 0 at the bottom level to 1 at the top one.
_HEIGHTS = """([selector, levels, wanted]) => {
    const numbers = (path, form) => [...path.getAttribute("d").matchAll(form)].map((found) => +found[1]);
    const path = document.querySelector(`#chart ${selector}`);
    const all = document.querySelectorAll("#chart .level");
    if (!path) return false;
    const [low, high] = levels.map((i) => numbers(all[i], / ([\\d.]+)/g)[0]);
    const heights = numbers(path, /[ V]([\\d.]+)/g).map((y) => (y - low) / (high - low));
    return heights.length === wanted.length && heights.every((one, i) => Math.abs(one - wanted[i]) < 5e-4);
}"""


def charts(page, selector, chances):
    """Wait until a line of the game chart goes through these values of `p_home`."""
    page.wait_for_function(_HEIGHTS, arg=[selector, [0, 4], chances])


def charts_margins(page, game):
    margins = [row["home_score"] - row["away_score"] for row in game.rows()]
    lead = 5 * math.ceil(max(1, *map(abs, margins)) / 5)
    heights = [(margin + lead) / (2 * lead) for margin in (0, *margins, 0)]
    page.wait_for_function(_HEIGHTS, arg=[".home .lead", [5, 7], heights])


def driven(page, address):
    """Open a page on a clock and a stream of the test's own, and return a way to send it an event."""
    sockets = []
    page.clock.install()
    page.route_web_socket(re.compile("/ws"), lambda socket: sockets.append(socket))
    page.goto(address)
    while not sockets:
        page.wait_for_timeout(10)
    return lambda event, data: sockets[-1].send(json.dumps({"event": event, "data": data}))


def unlock(page, token=Run.token):
    page.get_by_label("Write token").fill(token)
    page.keyboard.press("Enter")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def desk_of(page, game):
    return page.locator(f'.desk[data-key="{game.id}"]')


def fault_beside(field):
    return field.locator("xpath=ancestor::label").locator(".fault")


def tab_to(page, target):
    """Reach `target` with the Tab key alone, and check that it then has a focus ring."""
    expect(target).to_be_visible()
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return expect(target).to_have_css("outline-style", "solid")
    pytest.fail(f"Tab never reaches {target}")


class Gateway:
    """A gateway of its own beside a run, which wants a read token and can be stopped and started."""

    def __init__(self, redis_url):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._command = command("gateway", "--port", port, "--redis-url", redis_url)
        self._process = ExitStack()

    def start(self):
        tokens = {"WINPROB_READ_TOKEN": READ_TOKEN, "WINPROB_WRITE_TOKEN": Run.token}
        self._process.enter_context(
            started(self._command, env=os.environ | tokens, stderr=subprocess.DEVNULL)
        )
        until(self._is_ready)

    def stop(self):
        self._process.close()

    def address(self, path, **options):
        return f"{self.url}{path}?{urlencode({'token': READ_TOKEN} | options)}"

    def _is_ready(self):
        with urllib.request.urlopen(f"{self.url}/readyz", timeout=10) as reply:
            return json.load(reply)

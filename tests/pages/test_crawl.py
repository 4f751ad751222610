"""The crawl, on a clock and a stream that the test drives."""

import random

import pytest

from tests.pages.studio import IN_ONE_BROWSER, TELEVISION, driven

pytestmark = IN_ONE_BROWSER

STEP_MS = 480
# Each slot gets a number, so that it can be followed across the screen.
PLACES = """() => [...document.querySelectorAll(".slot")].map((slot) => [
    (slot.serial ??= (window.serial = (window.serial ?? 0) + 1)),
    slot.getBoundingClientRect().x,
    slot.querySelector(".item")?.dataset.key,
])"""


class Night:
    def __init__(self, page, address, state):
        self.page, self.state, self.games, self._send = page, state, {}, driven(page, address)
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 1)

    def put(self, name, status, **display):
        start = self.games.get(name, {"start": len(self.games)})["start"]
        own = {"game_id": name, "status": status, "start": start}
        self.games[name] = self.state | own | {"display": self.state["display"] | display}

    def step(self):
        self._send("snapshot", {"games": list(self.games.values()), "stale": False})
        self.page.clock.run_for(STEP_MS)
        return {serial: (x, name) for serial, x, name in self.page.evaluate(PLACES)}


@pytest.fixture
def night(replay, context, gateway):
    # A clock is paused in a whole context, so the shared one will not do.
    with context.browser.new_context(viewport=TELEVISION) as own:
        yield Night(own.new_page(), gateway.address("/overlay", view="crawl"), replay().to(2, 300))


def test_it_rolls_evenly_with_live_games_first_as_games_come_and_go(night):
    for number in range(12):
        night.put(f"old-{number}", "final")
    night.put("later", "scheduled"), night.put("live", "live")
    while not (before := night.step()):
        pass
    assert [name for _, name in before.values()][:2] == ["live", "later"]
    draw, moves, seen = random.Random(1), [], []
    for turn in range(60):
        score, pct = draw.choice(["", "8", "108"]), draw.choice(["5%", "99.9%", "100%"])
        marks = draw.choice([[], ["SIMULATED", "NO SPREAD", "HELD", "STALE"]])
        night.put("live", "live" if turn < 5 else "final", home_score=score, away_pct=pct, marks=marks)
        night.games.pop(f"old-{turn // 8}", None)
        if turn == 10:
            del night.games["later"]
        if turn == 20:
            night.put("new", "live")
            entered = max(before)
        after = night.step()
        moves += [before[serial][0] - after[serial][0] for serial in before.keys() & after.keys()]
        seen += [name for serial, (_, name) in after.items() if turn >= 20 and serial > entered]
        before = after
    assert 55 < min(moves) <= max(moves) < 62
    assert seen[0] == "new"


def test_it_rolls_only_while_its_games_do_not_fit_and_a_game_that_goes_is_gone_at_once(night):
    night.put("a", "live")
    while not (still := night.step()):
        pass
    assert night.step() == still
    night.put("b", "live"), night.put("c", "live")
    while (places := night.step()) == still:
        pass
    assert 0 < still[1][0] - places[1][0] < 62
    del night.games["b"], night.games["c"]
    night.step()
    assert {name for _, name in night.step().values()} == {"a", None}
    for _ in range(50):
        places = night.step()
    assert list(places.values()) == list(still.values())


def test_it_can_keep_to_the_games_that_are_close_and_late(night):
    night.state |= {"home_score": 90, "away_score": 88, "p_home": 0.6}
    (
        night.put("early", "live"),
        night.put("late", "live", elapsed=2800),
        night.put("old", "final", elapsed=2880),
    )
    night.page.evaluate("update({close: 'on'})")
    while not (places := night.step()):
        pass
    assert [name for _, name in places.values()] == ["late"]

import pytest
from playwright.sync_api import expect

from tests.consoles.console import Box, Console
from tests.pages.studio import IN_ONE_BROWSER, button
from tests.stack import running, until

pytestmark = IN_ONE_BROWSER


@pytest.fixture
def gym(tmp_path):
    box = Box()
    with running(f"daktronics:{box.address}", "--model", "brownian", data_dir=tmp_path) as run:
        yield box, run
    box.unplug()


def test_an_operator_sees_a_console_names_its_teams_and_starts_its_next_game(gym, control):
    box, run = gym
    console, page = Console(clock=20, period=4, home_score=60, away_score=58), control(server=run)
    row, form = page.get_by_role("region", name=f"Console {box.address}"), page.get_by_role("dialog")

    def game_id():
        return until(lambda: run.get("/api/v1/consoles")[0]["game_id"])

    def desk():
        return page.locator(f'.desk[data-key="{game_id()}"]')

    expect(row.get_by_role("status")).to_contain_text("Press Stop on the console")
    box.send(console.stop() + console.run(20, 4.2, 0.1))
    expect(row).to_contain_text("Q4 4.2 · GUEST 58 · HOME 60")
    first = desk()

    button(row, "Name teams").click()
    form.get_by_label("Home team").fill("Mistake")
    button(form, "Cancel").click()
    button(row, "Name teams").click()
    expect(form.get_by_label("Home team")).to_have_value("")
    form.get_by_label("Away team").fill("<b>Rivers")
    page.keyboard.press("Enter")
    expect(first.locator(".code")).to_have_text(["<b>Rivers", "HOME"])

    box.send(console.run(4.2, 0, 0.1))
    expect(row).to_contain_text("Q4 0:00")
    button(row, "Next game").click()
    form.get_by_label("Home team").fill("Hilltop")
    form.get_by_label("League").select_option("ncaa-women")
    form.get_by_label("Neutral court").check()
    button(form, "Start next game").click()
    expect(row.get_by_role("status")).to_contain_text("Waiting for a new game")
    box.send(console.reset(600, away="LAKE") + console.run(600, 590, home_score=2))
    expect(desk().locator(".code")).to_have_text(["LAKE", "Hilltop"])
    expect(first.locator(".status")).to_have_text("Final")
    game = run.get(f"/api/v1/games/{game_id()}")
    assert (game["league"], game["neutral"]) == ("ncaa-women", True)

    box.unplug()
    expect(row).to_contain_text("Not connected")
    button(page, "Lock").click()
    expect(row).to_have_count(0)

from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, charts_margins, shows, tab_to, unlock

pytestmark = IN_ONE_BROWSER


def test_it_needs_the_write_token_and_keeps_it_out_of_the_address(visit, replay, run):
    game = replay()
    page = visit("/control", failures=True)
    unlock(page, "a guess")
    expect(page.get_by_role("alert")).to_contain_text("token")
    expect(page.locator(".desk")).to_have_count(0)
    unlock(page)
    shows(page.locator(f'[data-key="{game.id}"]'), game.state())
    assert run.token not in page.url
    page.get_by_role("button", name="Lock", exact=True).click()
    page.reload()
    expect(page.get_by_label("Write token")).to_be_visible()
    expect(page.locator(".desk")).to_have_count(0)


def test_each_decision_reaches_the_other_pages(visit, replay):
    game = replay()
    game.to(2, 300)
    overlay = visit("/overlay").locator("#stage")
    # A request that is on its way as the game is hidden is refused.
    detail = visit("/game", id=game.id, failures=True)
    page = visit("/control", delay=300)
    unlock(page)
    desk = page.locator(f'[data-key="{game.id}"]')

    hold = desk.get_by_role("button", name="Hold")
    hold.press("Space")
    expect(overlay.locator(".mark")).to_have_text(["REPLAY", "HELD"])
    expect(hold).to_have_attribute("aria-pressed", "true")
    game.push(40)
    page.keyboard.press("Space")
    shows(overlay, game.wait(lambda state: state["rows"] == game.sent))
    charts_margins(detail, game)

    spread = desk.get_by_label("SAC spread")
    tab_to(page, spread)
    page.keyboard.type("4.")
    shows(desk, game.step(20))
    page.keyboard.type("5\n")
    expect(detail.locator("#scoreboard")).to_contain_text("LAC -4.5")
    shows(overlay, game.state())

    desk.get_by_label("Source").select_option("http")
    assert game.wait(lambda state: state["pinned"])["pinned"] == "http"
    desk.get_by_role("button", name="Hide").click()
    expect(overlay).to_be_empty()
    expect(detail.get_by_text("No such game")).to_be_visible()
    expect(desk.locator(".mark").last).to_have_text("HIDDEN")
    desk.get_by_role("button", name="Hide").click()
    shows(detail.locator("#scoreboard"), game.wait(lambda state: True))

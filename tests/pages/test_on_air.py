import re

from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, shows

pytestmark = IN_ONE_BROWSER


def test_a_team_is_found_by_any_of_its_names(visit, replay):
    state = replay(home="MEM").to(1, 300)
    page = visit("/on-air", team="grizzlies")
    shows(page.frame_locator("#preview").locator("#stage"), state)
    expect(page.locator("#warning")).to_be_empty()
    page.get_by_label("Follow a team").select_option("BOS")
    expect(page.locator("#warning")).to_contain_text("No such game")


def test_the_preview_takes_up_a_choice_that_was_made_in_an_outage(visit, replay, gateway):
    state = replay().to(1, 300)
    page = visit("/on-air", failures=True)
    stage = page.frame_locator("#preview").locator("#stage")
    shows(stage, state)
    gateway.stop()
    try:
        page.get_by_label("Position").select_option("top")
        expect(stage.locator(".mark").last).to_have_text("NO SIGNAL")
    finally:
        gateway.start()
    expect(stage).to_have_attribute("data-position", "top")
    shows(stage, state)


def test_a_preview_that_failed_to_load_is_loaded_again(visit, replay):
    game = replay()
    page = visit("/on-air", failures=True)
    stage = page.frame_locator("#preview").locator("#stage")
    shows(stage, game.to(1, 300))
    page.route("**/overlay?*", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    with page.expect_response(lambda response: response.status == 502):
        page.get_by_label("Position").select_option("top")
    shows(stage, game.step(5))
    expect(stage).to_have_attribute("data-position", "top")


def test_each_mistake_is_told_and_gives_no_address(visit):
    page = visit("/on-air", team="Celtcs")
    expect(page.locator("#warning")).to_contain_text("did you mean BOS")
    page = visit("/on-air", delay="soon", view="crd", failures=True)
    expect(page.locator(".fault")).to_have_text(
        ["Cannot be 'crd', as in the address.", "Must be a number from 0 to 300."]
    )
    address = page.get_by_label("The overlay's address")
    expect(address).to_have_value("")
    page.get_by_label("Delay, seconds").fill("")
    page.get_by_label("Biggest play").check()
    expect(address).to_have_value(re.compile("view=biggest-play"))

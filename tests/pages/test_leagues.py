"""Each page with a men's college game, which has halves, long names and colours of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.pages.studio import CUT_OFF, IN_ONE_BROWSER, PHONE, TELEVISION, charts_margins, shows

pytestmark = IN_ONE_BROWSER

SCHOOLS = {
    "league": "ncaa-men",
    "neutral": True,
    "home": "MEM",
    "home_name": "Memphis Tigers",
    "home_colour": "#ff7300",
    "away": "Texas A&M-Corpus Christi Islanders",
}
NAMES = ".names, .code, .nickname, .end, .league"


def level_readings(minutes):
    """One for each of these minutes of the game, in which both sides score two."""
    times = ((minute, *divmod(minute, 20)) for minute in minutes)
    return [
        {"period": half + 1, "clock": 1200 - 60 * into, "home_score": 2 * minute, "away_score": 2 * minute}
        for minute, half, into in times
    ]


@pytest.fixture
def college(replay):
    game = replay(**SCHOOLS)
    game.send(*level_readings(range(1, 31)))
    game.wait(lambda state: state["home_score"] == 60)
    return game


def test_game_and_its_finder_have_the_leagues_halves_and_whole_names_on_a_phone(visit, replay, college):
    replay(home="MEM")
    page = visit("/game", PHONE)
    expect(page.locator(".card .league")).to_have_text(["NBA", "NCAA men"])
    page.get_by_label("League").select_option(label="NCAA men")
    expect(page.locator("#teams option")).to_have_text(["MEM", SCHOOLS["away"]])
    expect(page.locator(".card")).to_have_count(1)
    shows(page.locator(".card"), college.state())
    assert page.locator(NAMES).evaluate_all(CUT_OFF) == []

    page.locator(".card").click()
    charts_margins(page, college)
    expect(page.locator("#chart .tick")).to_have_text(["H1", "H2"])
    expect(page.locator("#chart .home .line")).to_have_css("stroke", "rgb(255, 115, 0)")
    expect(page.locator("#scoreboard")).to_contain_text(re.compile("NCAA men.*Neutral court.*Memphis Tigers"))
    expect(page).to_have_title(re.compile("Islanders vs MEM"))
    assert page.locator(NAMES).evaluate_all(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_overlay_follows_a_team_within_its_league(visit, replay, college, gateway):
    grizzlies = replay(home="MEM", date="2020-01-01").to(1, 300)
    page = visit("/on-air", view="chart")
    page.get_by_label("Follow a team").select_option(label="Memphis Tigers · NCAA men")
    address = gateway.address("/overlay", view="chart", league="ncaa-men", team="MEM")
    expect(page.get_by_label("The overlay's address")).to_have_value(address)
    expect(page.get_by_label("Or show one game").locator("option")).to_have_count(2)

    page.set_viewport_size(TELEVISION)
    page.goto(address)
    shows(page.locator(".graphic"), college.state())
    expect(page.locator(".period")).to_have_text(["H1", "H2"])
    expect(page.locator(".now")).to_have_attribute("style", re.compile("left: 75%"))
    assert page.locator(NAMES).evaluate_all(CUT_OFF) == []
    page.evaluate("update({ league: 'NBA', view: 'bar' })")
    shows(page.locator(".graphic"), grizzlies)

    page.evaluate("update({ league: '', view: 'crawl' })")
    item = page.locator(f'.item[data-key="{college.id}"]').first
    expect(item.locator(".league")).to_have_text("NCAA men")
    assert page.locator(NAMES).evaluate_all(CUT_OFF) == []
    page.evaluate("update({ league: 'ncaa-men' })")
    expect(page.locator(".item")).to_have_count(1)
    shows(item, college.state())


def test_tonight_names_leagues_once_there_are_two_and_filters_games_and_alerts(visit, replay, college):
    page = visit("/")
    shows(page.locator(".card"), college.state())
    expect(page.locator(".card .period")).to_have_count(2)
    expect(page.locator(".league, #filter:visible")).to_have_count(0)

    replay().to(1, 300)
    expect(page.locator(".card .league")).to_have_text(["NCAA men", "NBA"])
    late = {"period": 2, "home_score": 70}
    college.send(late | {"clock": 30, "away_score": 68}, late | {"clock": 3, "away_score": 71})
    alert = page.locator(f'.alerts li[data-key^="{college.id}/"]').first
    expect(alert).to_contain_text(re.compile("NCAA men.*H2"))
    page.get_by_label("NBA").check()
    expect(page.locator(".card .league")).to_have_text(["NBA"])
    expect(alert).to_have_count(0)

    page.goto(page.url.replace("league=nba", "league=NCAA+Men&team=tig"))
    expect(page.get_by_label("NCAA men")).to_be_checked()
    shows(page.locator(".card"), college.state())
    expect(alert).to_be_visible()
    page.goto(page.url.replace("NCAA+Men", "nfl"))
    expect(page.locator(".empty")).to_contain_text('There is no league "nfl"')


def test_calibration_keeps_each_league_apart(visit, replay, college):
    replay().finish()
    final = {"period": 2, "clock": 0, "home_score": 80, "away_score": 78, "status": "final"}
    college.send(*level_readings(range(31, 40)), final)
    page = visit("/calibration", **{"from": college.date})
    expect(page.locator(".verdict")).to_contain_text("NBA · ")
    page.get_by_label("League").select_option("ncaa-men")
    expect(page.locator(".verdict")).to_contain_text("NCAA men · ")
    expect(page.locator("dt:text-is('Games') + dd b")).to_have_text("1")
    expect(page.locator("[name=team] option")).to_have_text(["Any team", "Memphis Tigers", SCHOOLS["away"]])
    expect(page.get_by_role("link", name="CSV")).to_have_attribute("href", re.compile("league=ncaa-men"))
    page.get_by_label("League").select_option("fiba")
    expect(page.get_by_text("No finished games yet")).to_be_visible()

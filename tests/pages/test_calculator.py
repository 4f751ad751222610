from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, tab_to
from winprob.calculator import Situation, calculate, situation
from winprob.models import DEFAULT_MODEL, load_model
from winprob.on_air import percentages

pytestmark = IN_ONE_BROWSER


def answers(page, model=DEFAULT_MODEL, league="nba", **fields):
    chances = percentages(calculate(load_model(model, league), situation(**fields)).p_home)
    expect(page.locator("#answer .pct")).to_have_text([chances.away, chances.home])


def test_it_has_every_input_and_its_link_gives_the_same_answer(visit):
    page = visit("/calculator", failures=True)  # A clock that is half typed is refused.
    names = page.locator("#situation [name]").evaluate_all("(all) => all.map((field) => field.name)")
    assert sorted(names) == sorted([*Situation.__struct_fields__, "league", "model"])
    answers(page, period=4, clock=18, margin=-2, ball="home")

    tab_to(page, page.get_by_label("Clock"))
    for typed in ("2:05", "4", "Away"):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    page.get_by_label("Free throws left").fill("2")
    page.get_by_label("keeps the ball").press("Space")
    page.get_by_label("Model").select_option("brownian")
    typed = {"period": 4, "clock": 125, "margin": 4, "ball": "away", "free_throws": 2, "keeps_ball": True}
    answers(page, "brownian", **typed)
    expect(page.locator("#answer")).to_contain_text("No spread")
    page.goto(page.url)
    answers(page, "brownian", **typed)


def test_a_league_brings_its_periods_and_its_one_and_one(visit):
    page = visit("/calculator", failures=True)
    one_and_one, period = page.get_by_label("One-and-one"), page.get_by_label("Period")
    expect(period.locator(":checked")).to_have_text("Q4")
    expect(one_and_one).to_be_hidden()
    page.get_by_label("League").select_option(label="NCAA men")
    expect(period.locator(":checked")).to_have_text("H2")
    expect(page.get_by_label("Clock")).to_have_attribute("placeholder", "20:00")
    one_and_one.check()
    page.get_by_label("Model").select_option("brownian")
    late = {"clock": 18, "margin": -2, "ball": "home"}
    page.goto(page.url)
    answers(page, "brownian", "ncaa-men", period=2, one_and_one=True, **late)

    period.select_option(label="OT")
    page.get_by_label("League").select_option(label="FIBA")
    expect(one_and_one).to_be_hidden()
    answers(page, "brownian", "fiba", period=5, **late)


def test_an_impossible_situation_is_explained_and_has_no_number(visit):
    page = visit("/calculator", period=5, clock="7:00", failures=True)
    answer = page.locator("#answer")
    expect(answer).to_have_text("Period 5 is only 5 minutes long in NBA games")
    page.get_by_label("Clock").fill("3:00")
    answers(page, period=5, clock=180)
    page.get_by_label("Home margin").press_sequentially("3-")
    expect(answer).to_contain_text("margin")
    page.goto(page.url.partition("period")[0] + "period=4&margin=six")
    expect(answer).to_contain_text("Margin must be a whole number from -100 to 100, not 'six'")

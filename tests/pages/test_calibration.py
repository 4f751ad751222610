import csv

from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, IN_REGULATION, TRIPLE_OVERTIME, Replay, real_game, tab_to
from tests.stack import running

pytestmark = IN_ONE_BROWSER


def fact(page, label):
    return page.locator(f"dt:text-is('{label}') + dd b")


def test_it_opens_on_simulated_games_until_a_real_one_ends(visit, tmp_path):
    with running(data_dir=tmp_path) as fresh:
        page = visit("/calibration", server=fresh)
        expect(page.get_by_text("No finished games yet")).to_be_visible()
        Replay(fresh, real_game(IN_REGULATION), origin="simulated").finish()
        expect(page.locator(".verdict .mark")).to_have_text(["SIMULATED"])
        expect(page.locator("figure .main-svg").first).to_be_visible()
        Replay(fresh, real_game(TRIPLE_OVERTIME)).finish()
        expect(page.get_by_label("Games").first).to_have_value("real")
        expect(page.locator(".verdict .mark")).to_have_count(0)
        page.close()


def test_a_slice_updates_as_games_end_and_are_corrected(visit, replay, run):
    first = replay()
    first.finish()
    page = visit("/calibration", **{"from": first.date})
    expect(page.locator(".verdict h2")).to_have_text("too little data")
    expect(fact(page, "Games")).to_have_text("1")
    team = page.locator("[name=team]")
    tab_to(page, team)

    second = replay(TRIPLE_OVERTIME)
    second.finish()
    expect(fact(page, "Games")).to_have_text("2")
    expect(team).to_be_focused()
    page.keyboard.type("Miami")
    expect(fact(page, "Games")).to_have_text("1")

    brier = fact(page, "Brier score").text_content()
    second.control(home_spread=12)
    expect(fact(page, "Brier score")).not_to_have_text(brier)
    report = run.get(f"/api/v1/calibration/report?from={first.date}&team=MIA&forecaster=possession")
    expect(fact(page, "Brier score")).to_contain_text(f"{report['figures']['brier']:.3f}")
    expect(page.locator("figure h3")).to_have_text([chart["title"] for chart in report["charts"]])

    page.locator("[name=against]").select_option("brownian")
    expect(page.locator(".legend").first).to_contain_text("brownian")
    expect(page.locator(".modebar-btn")).to_have_count(0)
    with page.expect_download() as table:
        page.get_by_role("link", name="CSV").click()
    with table.value.path().open(encoding="utf-8-sig") as file:
        bins = list(csv.DictReader(file))
    assert {(row["forecaster"], row["games"]) for row in bins} == {("possession", "1"), ("brownian", "1")}

    team.select_option("UTA")
    expect(page.locator("figure")).to_have_count(0)

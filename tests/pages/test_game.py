import csv
import itertools
import re
import struct

from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, TRIPLE_OVERTIME, charts, charts_margins, shows, tab_to

pytestmark = IN_ONE_BROWSER


def x_range(page):
    return page.evaluate("document.querySelector('#chart').layout.xaxis.range")


def test_a_game_from_before_the_tip_to_the_final_with_a_correction(visit, replay):
    game = replay(TRIPLE_OVERTIME)
    page = visit("/game", id=game.id)
    scoreboard, ticks = page.locator("#scoreboard"), page.locator(".x2tick, .xtick")
    shows(scoreboard, game.state())
    charts(page, "now", [game.state()["p_home"] - 0.5])
    expect(ticks).to_have_text(["Q1", "Q2", "Q3", "Q4"])

    game.to(5, 100)
    shows(scoreboard, game.step(5))
    charts_margins(page, game)
    expect(ticks).to_have_text(["Q1", "Q2", "Q3", "Q4", "OT"])

    biggest = max(game.rows(), key=lambda row: abs(row["wpa"]))
    first = page.locator(".plays li").first
    expect(first).to_contain_text(biggest["text"])
    [index] = [i for i, play in enumerate(game.plays) if play.play_id == biggest["play_id"]]
    game.correct(index, text="Corrected by the scorer", player="A. Substitute", player_id="1")
    expect(first).to_contain_text("Corrected by the scorer")
    [line] = (p for p in game.run.get(f"/api/v1/games/{game.id}/story")["players"] if p["player_id"] == "1")
    expect(page.locator(".box tr", has_text="A. Substitute")).to_contain_text(line["wpa_text"])

    shows(scoreboard, game.finish())
    charts_margins(page, game)
    expect(scoreboard).to_contain_text(re.compile(r"Final/3OT.*TOR from \d+%"))
    expect(page.locator(".alerts")).to_contain_text("collapse")


def test_the_choices_above_the_chart_and_the_downloads(visit, replay, run):
    game = replay()
    game.finish()
    rows = game.rows()
    theirs = [{"period": period, "clock": 60, "p_home": period / 5} for period in range(1, 5)]
    run.post("/api/v1/forecasts", {"forecaster": "pundit", "game_id": game.id, "points": theirs})
    page = visit("/game", id=game.id)

    page.get_by_label("pundit").check()
    charts(page, "pundit", [point["p_home"] - 0.5 for point in theirs])
    page.get_by_label("Running maxima").check()
    charts(page, "home maximum", list(itertools.accumulate((row["p_home"] - 0.5 for row in rows), max)))
    page.get_by_label("Without").check()
    page.get_by_label("Real time").check()
    page.reload()
    even = [row["p_home_no_spread"] - 0.5 for row in rows]
    charts(page, "away maximum", list(itertools.accumulate(even, min)))
    charts(page, "pundit", [point["p_home"] - 0.5 for point in theirs])
    expect(page.locator(".xtick").first).to_have_text("Q1 · 10:10 PM")
    assert abs(x_range(page)[1] - (rows[-1]["time"] - rows[0]["time"]) / 60) < 1
    expect(page.locator(".modebar-btn")).to_have_count(0)

    with page.expect_download() as table:
        page.get_by_role("link", name="CSV").click()
    with table.value.path().open(encoding="utf-8-sig") as file:
        assert [row["play_id"] for row in csv.DictReader(file)] == [row["play_id"] for row in rows]
    with page.expect_download() as picture:
        page.get_by_role("button", name="PNG").click()
    assert struct.unpack(">x3s12xII", picture.value.path().read_bytes()[:24]) == (b"PNG", 1920, 1080)


def test_the_pointer_and_the_keyboard_show_plays_and_updates_keep_the_zoom(visit, replay):
    game = replay()
    game.to(4, 300)
    page = visit("/game", id=game.id)
    charts_margins(page, game)
    chart, label = page.locator("#chart"), page.locator(".hovertext")
    area = page.locator(".nsewdrag").first.bounding_box()

    def point_at(seconds):
        page.mouse.move(area["x"] + area["width"] * seconds / 2880, area["y"] + 100, steps=3)

    point_at(1000)
    expect(label).to_contain_text(re.compile(r"Q2 7:\d\d · LAC \d+, SAC \d+LAC \d+%\s+SAC \d+%\w"))
    page.mouse.down()
    point_at(2800)
    page.mouse.up()
    expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
    zoom = x_range(page)
    assert abs(zoom[0] - 1000) < 20

    page.get_by_label("Running maxima").focus()
    tab_to(page, chart)
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    row = game.rows()[-2]
    expect(page.locator("#readout")).to_contain_text(row["text"])
    game.step(10)
    charts_margins(page, game)
    assert x_range(page) == zoom
    expect(chart).to_be_focused()
    expect(label).to_contain_text(re.compile(f"{row['when']}.*{re.escape(row['text'].split()[0])}"))

    page.get_by_role("button", name="Reset zoom").press("Enter")
    expect(page.locator(".xtick")).to_have_text(["Q1", "Q2", "Q3", "Q4"])
    assert x_range(page) == [0, 2880]


def test_past_games_are_found_by_date_and_team(visit, replay):
    kings, heat = replay(), replay(TRIPLE_OVERTIME, origin="simulated", home_spread=None)
    kings.finish()
    page = visit("/game")
    cards = page.locator(".card")
    expect(cards).to_have_count(2)
    page.get_by_label("Date").fill(kings.date)
    expect(cards).to_have_count(1)
    shows(cards, kings.state())
    page.get_by_label("Team").fill("raptors")
    expect(page.get_by_text("No games found")).to_be_visible()
    page.get_by_label("Date").fill("")
    shows(cards, heat.to(1, 300))
    assert not page.evaluate("'Plotly' in window")

    cards.press("Enter")
    expect(page.locator("#scoreboard .mark")).to_have_text(["SIMULATED", "NO SPREAD"])
    expect(page.get_by_label("Without")).to_be_disabled()
    expect(visit("/game", id="nothing").get_by_text("No such game")).to_be_visible()

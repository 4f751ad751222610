import gzip
import re
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.pages.studio import IN_ONE_BROWSER, PHONE, TRIPLE_OVERTIME, charts_margins, shows, unlock
from winprob.charts import plotly_js

pytestmark = IN_ONE_BROWSER

MARKUP = "<a href=//x>&amp;</a><img src=x>%{x}"


def test_every_page_recovers_from_a_gateway_restart_with_what_it_missed(visit, replay, gateway):
    finished, game = replay(), replay(TRIPLE_OVERTIME)
    finished.finish()
    before = game.to(3, 300)
    tonight, detail, on_air, control, calibration, calculator = (
        visit(path, failures=True, **options)
        for path, options in {
            "/": {},
            "/game": {"id": game.id},
            "/on-air": {"view": "chart"},
            "/control": {},
            "/calibration": {"from": finished.date},
            "/calculator": {},
        }.items()
    )
    unlock(control)
    overlay = on_air.frame_locator("#preview")
    views = [page.locator(f'[data-key="{game.id}"]') for page in (tonight, detail, overlay, control)]
    for view in views:
        shows(view, before)
    charts_margins(detail, game)
    series = calibration.locator(".facts dd b").first
    expect(series).to_have_text("1")

    gateway.stop()
    try:
        for view in views:
            expect(view.locator(".mark").last).to_have_text("NO SIGNAL")
        for page in (on_air, calibration):
            expect(page.locator("#connection")).to_have_text("Connection lost")
        calculator.get_by_label("Home margin").fill("40")
        after = game.finish()
    finally:
        gateway.start()

    for view in views:
        shows(view, after)
        expect(view.locator(".mark")).to_have_text(["REPLAY"])
    charts_margins(detail, game)
    for view in (views[0], views[2]):
        assert view.locator(".period").count() == 7
        expect(view.locator(".home .line")).to_have_attribute("d", re.compile("L100 100$"))
    expect(on_air.locator("#connection")).to_have_text("Connected")
    expect(series).to_have_text("2")
    expect(calculator.locator("#answer .pct")).to_have_text(["<0.1%", ">99.9%"])


def test_markup_stays_text_and_every_page_fits_a_phone(visit, replay, gateway):
    replay().finish()
    game = replay(TRIPLE_OVERTIME, home=MARKUP)
    game.to(6, 42)
    game.correct(game.basket("away"), text=MARKUP, player=MARKUP)
    page = visit("/control", PHONE)
    unlock(page)

    def holds(*selectors):
        for selector in selectors:
            expect(page.locator(selector, has_text=MARKUP).first).to_be_attached()
        expect(page.locator("img, a:has-text('&'):not(:has-text('&amp;'))")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    holds(".desk .code")
    page.goto(gateway.address("/"))
    holds(".cut-to", ".card", ".alerts p")
    page.goto(gateway.address("/game", id=game.id))
    page.locator(".plays button", has_text=re.compile(rf"^\d{re.escape(MARKUP)}")).press("Enter")
    holds("#scoreboard", "#chart .name", ".box td")
    expect(page.locator("#chart .label p", has_text=MARKUP).last).to_have_text(MARKUP)
    page.goto(gateway.address("/game"))
    holds(".card")
    page.goto(gateway.address("/on-air"))
    holds("option")
    page.goto(gateway.address("/overlay", view="chart"))
    holds(".code", ".end")
    page.goto(gateway.address("/calibration"))
    expect(page.locator("figure .main-svg").first).to_be_visible()
    holds()
    page.goto(gateway.address("/calculator"))
    expect(page.locator("#answer .pct")).to_have_count(2)
    holds()


def test_plotly_is_served_compressed_and_only_once(gateway):
    def fetch(**headers):
        return urllib.request.urlopen(
            urllib.request.Request(f"{gateway.url}/static/plotly.min.js", None, headers)
        )

    with fetch(**{"Accept-Encoding": "gzip"}) as reply:
        assert gzip.decompress(reply.read()) == plotly_js().read_bytes()
    with pytest.raises(urllib.error.HTTPError, match="304"):
        fetch(**{"If-None-Match": reply.headers["ETag"]})

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.feeds.markets import page as listing
from tests.feeds.markets import pair
from tests.pages.studio import IN_ONE_BROWSER, IN_REGULATION, Replay, charts, real_game
from tests.stack import running

pytestmark = IN_ONE_BROWSER


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_market_is_beside_our_model_on_game_and_calibration(visit, tmp_path):
    def trade_at(p_home):
        (tmp_path / "next").write_text(json.dumps(listing(pair(p_home))))
        (tmp_path / "next").rename(tmp_path / "markets")
        game.wait(lambda state: state["others"].get("kalshi") == p_home)

    def fact(label):
        return page.locator(f"dt:text-is('{label}') + dd")

    with (
        serving(tmp_path) as url,
        running("kalshi", "--kalshi-url", url, "--poll-seconds", 0.05, data_dir=tmp_path / "data") as run,
    ):
        tonight = {"home": "NYK", "away": "SAS", "date": "2026-11-18", "origin": "live", "home_spread": None}
        game = Replay(run, real_game(IN_REGULATION), **tonight)
        trade_at(0.7)
        page = visit("/game", server=run, id=game.id)
        expect(fact("Kalshi")).to_have_text("NYK 70%")
        game.to(2)
        trade_at(0.4)
        expect(fact("Kalshi")).to_have_text("SAS 60% at Q3 12:00")
        expect(page.get_by_text("Market: NYK 70%")).to_be_visible()
        page.get_by_label("kalshi").check()
        charts(page, ".other", [0.7, 0.4])
        page.close()

        game.finish()
        page = visit("/calibration", server=run)
        page.locator("[name=against]").select_option("kalshi")
        expect(page.locator(".legend").first).to_contain_text("kalshi")
        page.close()

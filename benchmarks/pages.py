"""Tonight, Game and the overlay on a slow phone, from the request to a drawn chart, beside a static page.

The static page is the real one as it stands once drawn: its elements, styles and fonts, with no script,
compressed and in one file. Every visit has an empty cache. The phone is Lighthouse's: slow 4G, and a
processor four times slower than this one.
"""

import gzip
import tempfile
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import cyclopts

from tests.pages.studio import PHONE, Replay, chromium
from tests.stack import running
from tests.system.real_games import real_games

GAMES = 12
TARGET = 3
SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 750e3 / 8}
CPU_SLOWDOWN = 4
PAGES = {
    "Tonight": ("/", ".cut-to .line"),
    "Game": ("/game?id={id}", "#chart .line"),
    "The overlay": ("/overlay?view=chart&game={id}", ".curve .line"),
}

# The time at which the first frame that has the chart has been painted.
WATCH = """window.drawn = new Promise(function look(done) {
    if (document.querySelector("%s")) setTimeout(() => done(performance.now()));
    else requestAnimationFrame(() => look(done));
});"""
FROZEN = """() => {
    const copy = document.documentElement.cloneNode(true);
    for (const script of copy.querySelectorAll("script")) script.remove();
    return "<!doctype html>" + copy.outerHTML;
}"""


@contextmanager
def serving(html, origin):
    """`html` at /, and its fonts and pictures as `origin` has them."""
    files = {"/": (gzip.compress(html.encode()), {"Content-Type": "text/html", "Content-Encoding": "gzip"})}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            if self.path not in files:
                with urllib.request.urlopen(origin + self.path) as reply:
                    files[self.path] = reply.read(), {"Content-Type": reply.headers["Content-Type"]}
            body, headers = files[self.path]
            self.send_response(200)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # The browser resets the connections that it has done with.
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def drawn(browser, address, selector):
    """A new phone's page, once it has the chart, and the milliseconds that this took."""
    with browser.new_context(viewport=PHONE, is_mobile=True, has_touch=True) as context:
        page = context.new_page()
        page.add_init_script(WATCH % selector)
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_4G)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        page.goto(address, wait_until="commit")
        yield page, page.evaluate("drawn")


def measure(browser, origin, path, selector, repeats):
    def visit(address):
        with drawn(browser, address, selector) as (_, ms):
            return ms

    with drawn(browser, origin + path, selector) as (page, _):
        page.wait_for_timeout(1000)  # For what comes after the chart.
        html = page.evaluate(FROZEN)
    with serving(html, origin) as static:
        visits = [(visit(origin + path), visit(static)) for _ in range(repeats)]
    return map(median, zip(*visits, strict=True))


def main(*, repeats: int = 5):
    with (
        tempfile.TemporaryDirectory() as folder,
        running(data_dir=Path(folder)) as run,
        chromium() as browser,
    ):
        games = [Replay(run, game) for game in real_games(GAMES)]
        for game in games:
            game.to(4, 120)
        print(f"{GAMES} games in their last two minutes; the median of {repeats} (target: within {TARGET}x)")
        for name, (path, selector) in PAGES.items():
            ours, static = measure(browser, run.url, path.format(id=games[0].id), selector, repeats)
            print(f"  {name:<12} {ours:6.0f} ms   static {static:5.0f} ms   {ours / static:.1f}x", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)

"""A feed's web site on loopback: documents that a test changes, trouble on request, and a push stream."""

import asyncio
import json
import re
from collections import Counter, defaultdict, deque
from zlib import crc32

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.stack import eventually

SCOREBOARD = "/nba/scoreboard/todaysScoreboard_00.json"
ODDS = "/nba/odds/odds_todaysGames.json"
ESPN_SCOREBOARD = "/espn/scoreboard?dates=TODAY"
SCHEDULE = "/sportradar/v8/en/games/TODAY/schedule.json"
SUBSCRIBE = "/sportradar/stream/en/events/subscribe"
KEY = "a-key-for-tests"

# As its users report: an HTTP library's own name first, or any name with a link.
_ESPN_ACCEPTS = re.compile(r"^(curl/|python-requests/|Python/[\d.]+ aiohttp/)|\(\+https://")


def play_by_play(game_id):
    return f"/nba/playbyplay/playbyplay_{game_id}.json"


def summary(game_id):
    return f"/espn/summary?event={game_id}"


def events(uuid):
    return f"/sportradar/v8/en/games/{uuid}/pbp.json"


def scoreboard_of(slug):
    everyone = "&groups=50&limit=500" if "college" in slug else ""
    return f"/espn/{slug}/scoreboard?dates=TODAY{everyone}"


def summary_of(slug, game_id):
    return f"/espn/{slug}/summary?event={game_id}"


def match(match_id):
    return f"/livestats/{match_id}/data.json"


def markets(series="KXNBAGAME", cursor=""):
    return f"/kalshi/markets?series_ticker={series}&status=open&limit=1000{cursor and '&cursor='}{cursor}"


def answer(status=200, body=b"", **headers):
    async def respond(request):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        return web.Response(
            status=status, body=content, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )

    return respond


async def hang(request):
    await asyncio.Event().wait()


class Site:
    def __init__(self):
        self.pages = {}
        self.asked = defaultdict(list)  # When each page was.
        self.headers = {}  # Of the last request for each page.
        self.unchanged = Counter()  # Answers of 304.
        self.has_stream = True
        self.subscriptions = []  # The query of each.
        self.stream_headers = []
        self.streams = []
        self.beating = True
        self.troubles = defaultdict(deque)

    async def __aenter__(self):
        # The stream is on another site, as the vendor's is.
        self._main, self._other = await _serve(self._answer), await _serve(self._stream)
        url = str(self._main.make_url(""))
        self.settings = {
            f"{feed}_url": f"{url}/{feed}" for feed in ("nba", "espn", "sportradar", "livestats", "kalshi")
        }
        # With a league in them, as the providers' own have.
        self.league_urls = {f"{feed}_url": f"{url}/{feed}/nba" for feed in ("espn", "sportradar")}
        self.settings |= {"sportradar_key": KEY, "poll_seconds": 0.01}
        return self

    async def __aexit__(self, *_):
        for server in (self._main, self._other):
            await server.close()

    def put(self, path, document):
        self.pages[path] = json.dumps(document).encode()

    async def show(self, path, document):
        """Return once ingest has taken the document and come back for more."""
        self.put(path, document)
        await self.polled(path)

    async def polled(self, path, times=2):
        enough = len(self.asked[path]) + times
        await eventually(lambda: len(self.asked[path]) >= enough)

    async def trouble(self, path, *answers):
        """Give these answers next, and return once ingest has asked again after them."""
        self.troubles[path] += answers
        await eventually(lambda: not self.troubles[path])
        await self.polled(path, 1)

    async def push(self, *messages):
        await eventually(lambda: self.streams)
        for message in messages:
            self.streams[-1].put_nowait(
                message if isinstance(message, bytes) else json.dumps(message).encode()
            )

    async def drop_stream(self):
        await eventually(lambda: self.streams)
        self.streams.pop().put_nowait(None)

    async def _answer(self, request):
        path = re.sub(r"(?<=dates=)\d{8}|\d{4}/\d\d/\d\d", "TODAY", request.path_qs)
        path = request.path_qs if request.path_qs in self.pages else path  # A page for one date.
        path = path.replace("/sportradar/trial/", "/sportradar/")
        self.asked[path].append(asyncio.get_running_loop().time())
        self.headers[path] = request.headers
        if self.troubles[path]:
            return await self.troubles[path].popleft()(request)
        if path.startswith("/nba") and request.headers.get("Referer") != "https://www.nba.com/":
            return web.Response(status=403)
        if path.startswith("/espn") and not _ESPN_ACCEPTS.search(request.headers["User-Agent"]):
            return web.Response(status=403)
        if path.startswith("/sportradar") and request.headers.get("x-api-key") != KEY:
            return web.Response(status=403)
        if "/stream/en/events/subscribe" in path and self.has_stream:
            self.subscriptions.append(dict(request.query))
            raise web.HTTPFound(self._other.make_url(f"/?sessionId=s{len(self.subscriptions)}&token=secret"))
        if (body := self.pages.get(path)) is None:
            return web.Response(status=403, text="<Error>AccessDenied</Error>")
        body = body() if callable(body) else body
        if request.headers.get("If-None-Match") == (tag := f'"{crc32(body)}"'):
            self.unchanged[path] += 1
            return web.Response(status=304)
        return web.Response(body=body, headers={"ETag": tag})

    async def _stream(self, request):
        self.stream_headers.append(request.headers)
        response, queue = web.StreamResponse(), asyncio.Queue()
        await response.prepare(request)
        self.streams.append(queue)
        while True:
            try:
                async with asyncio.timeout(0.05):
                    message = await queue.get()
            except TimeoutError:
                message = b'{"heartbeat": {"interval": 20000}}' * self.beating
            if message is None:
                request.transport.close()
                return response
            for half in filter(None, (message[: len(message) // 2], message[len(message) // 2 :])):
                await response.write(half)


async def _serve(handler):
    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    server = TestServer(app, host="127.0.0.1")
    await server.start_server(shutdown_timeout=0.01, access_log=None)
    return server

"""The pages and their files. They hold no data: whatever they show comes from the API."""

import asyncio
import gzip
import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import Template

from aiohttp import web
from msgspec import json

from winprob.charts import plotly_js
from winprob.game.teams import teams_of
from winprob_services.gateway.routes import leagues

STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".json": "application/json",
    ".ttf": "font/ttf",
}
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'"
_UNFRAMED = f"{_POLICY}; frame-ancestors 'none'"
# plotly writes inline styles, and draws a PNG by way of a blob. No page needs an inline script or eval.
_WITH_PLOTLY = f"{_UNFRAMED}; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:"
# Each page's address, its title, the name of its HTML, script and style sheet, and its security policy.
PAGES = {
    "/": ("Tonight", "tonight", _UNFRAMED),
    "/game": ("Game", "game", _WITH_PLOTLY),
    "/calibration": ("Calibration", "calibration", _WITH_PLOTLY),
    "/calculator": ("Calculator", "calculator", _UNFRAMED),
    "/on-air": ("Overlay", "on-air", _UNFRAMED),
    "/control": ("Control", "control", _UNFRAMED),
}


def routes() -> list[web.RouteDef]:
    files = [path for path in STATIC.rglob("*") if path.suffix in (".js", ".css", ".svg", ".ttf")]
    return [
        *(
            _route(address, ".html", partial(_page, title, name), policy)
            for address, (title, name, policy) in PAGES.items()
        ),
        _route("/overlay", ".html", (STATIC / "overlay" / "overlay.html").read_bytes),
        *(_route(f"/static/{f.relative_to(STATIC).as_posix()}", f.suffix, f.read_bytes) for f in files),
        _route("/static/teams.json", ".json", _teams),
        _route("/static/leagues.json", ".json", partial(json.encode, leagues.SHOWN)),
        _route("/static/plotly.min.js", ".js", plotly_js().read_bytes),
    ]


def _route(address: str, suffix: str, read: Callable[[], bytes], policy: str = _POLICY) -> web.RouteDef:
    """Serve what `read` returns, reading and compressing it once, when it is first asked for."""
    prepared: asyncio.Future[tuple[bytes, bytes, str]] | None = None

    def prepare() -> tuple[bytes, bytes, str]:
        body = read()
        return body, gzip.compress(body, compresslevel=6), hashlib.sha256(body).hexdigest()[:16]

    async def serve(request: web.Request) -> web.Response:
        nonlocal prepared
        prepared = prepared or asyncio.ensure_future(asyncio.to_thread(prepare))
        body, compressed, digest = await asyncio.shield(prepared)
        # A browser keeps the file and asks whether it has changed, so an upgrade never mixes two releases.
        headers = {
            "Cache-Control": "no-cache",
            "ETag": f'W/"{digest}"',
            "Vary": "Accept-Encoding",
            "Content-Security-Policy": policy,
        }
        if any(tag.value == digest for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = compressed, "gzip"
        charset = None if suffix == ".ttf" else "utf-8"
        return web.Response(body=body, headers=headers, content_type=_TYPES[suffix], charset=charset)

    return web.get(address, serve)


def _page(title: str, name: str) -> bytes:
    shell = Template((STATIC / "shell.html").read_text("utf-8"))
    content = (STATIC / name / f"{name}.html").read_text("utf-8")
    links = "".join(
        f'<a href=".{address}"{" aria-current=page" * (label == title)}>{label}</a>'
        for address, (label, *_) in PAGES.items()
    )
    return shell.substitute(title=title, name=name, links=links, content=content).encode()


def _teams() -> bytes:
    """Each listed team's code, name and league."""
    return json.encode(
        [
            (team.tricode, f"{team.city} {team.nickname}", rules.league)
            for rules in leagues.SHOWN
            for team in sorted(teams_of(rules.league), key=lambda team: (team.city, team.nickname))
        ]
    )

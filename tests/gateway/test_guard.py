import asyncio
import gzip
import logging
import socket
import subprocess
import sys

import aiohttp
import pytest
from aiohttp import web

from tests.gateway.serving import OPERATOR, TOKEN, gateway_on
from tests.stack import eventually
from winprob_services.gateway.routes import games
from winprob_services.web import limits
from winprob_services.web.guard import guarded_app
from winprob_services.web.listen import listening
from winprob_services.web.settings import WebSettings

WRITES = ("plays", "forecasts", "games/any/control")
READ = "the-read-token"


async def post(gateway, path="plays", headers=OPERATOR, data=b"{}"):
    return (await gateway.reply(path, headers, "POST", data=data)).status


async def raw(gateway, request):
    incoming, outgoing = await asyncio.open_connection("127.0.0.1", gateway.port)
    outgoing.write(request)
    try:
        return int((await incoming.readline()).split()[1])
    finally:
        outgoing.close()


async def test_every_write_needs_the_write_token_in_a_header(bus):
    async with gateway_on(bus, read_token=READ) as gateway:
        for path in WRITES:
            for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Bearer {READ}", TOKEN, "Bearer é"):
                assert await post(gateway, path, {"Authorization": wrong}) == 401
            assert await post(gateway, f"{path}?token={TOKEN}", {}) == 401
            assert await post(gateway, path) == 400
        await gateway.get(f"control?token={READ}", 401)


@pytest.mark.parametrize("unset", [None, ""])
async def test_without_a_write_token_nothing_can_be_written(bus, unset):
    async with gateway_on(bus, write_token=unset) as gateway:
        for header in ("", "Bearer ", "Bearer None"):
            assert {await post(gateway, path, {"Authorization": header}) for path in WRITES} == {403}
        await gateway.get("control", 403)


async def test_a_read_token_guards_all_data_but_not_probes_or_pages(bus):
    async with gateway_on(bus, read_token=READ) as gateway:
        for path in ("games", "ticker.csv", "stream", "ws", "calc", "/metrics", "/openapi.json"):
            await gateway.get(path, 401)
            await gateway.get(f"{path}?token=wrong", 401)
        for path in (
            "/healthz",
            "/readyz",
            "/",
            "/overlay",
            "/static/common/icon.svg",
            f"games?token={READ}",
        ):
            assert (await gateway.reply(path)).status == 200
        for token in (READ, TOKEN):
            await gateway.get("games", headers={"Authorization": f"bearer {token}"})
        async with gateway.ws(f"token={READ}", {"Origin": "null"}) as stream:
            assert (await stream.next()).event == "snapshot"
        assert (await gateway.reply(f"games?token={READ}")).headers["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Origin" not in (await gateway.reply("games?token=wrong")).headers


async def test_a_name_that_was_not_allowed_cannot_read(bus):
    async with gateway_on(bus, allowed_hosts=("Graphics.example:443",)) as gateway:
        for host in ("rebound.example", "localhost.example", "127.0.0.1.example:80", "[", ""):
            assert "--allowed-hosts" in (await gateway.get("games", 403, {"Host": host}))["error"]
        for host in ("localhost:1", "LOCALHOST.", "[::1]:8000", "192.0.2.1", "graphics.example"):
            await gateway.get("games", headers={"Host": host})
        await gateway.get("/readyz", headers={"Host": "gateway:8000"})


async def test_another_sites_page_cannot_post_read_or_open_a_websocket(gateway):
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert await post(gateway, headers=OPERATOR | {"Origin": origin}) == 403
        assert "Access-Control-Allow-Origin" not in (await gateway.reply("games", {"Origin": origin})).headers
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await gateway.ws(headers={"Origin": origin}).__aenter__()
    async with gateway.ws(headers={"Origin": f"http://127.0.0.1:{gateway.port}"}) as stream:
        assert (await stream.next()).event == "snapshot"


async def test_a_body_that_is_too_large_compressed_or_slow_is_refused(gateway, monkeypatch):
    head = f"POST /api/v1/plays HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n".encode()
    assert await raw(gateway, head + b"Content-Length: %d\r\n\r\n" % (limits.MAX_BODY_BYTES + 1)) == 413

    async def endless():
        for _ in range(limits.MAX_BODY_BYTES // 2**16 + 1):
            yield bytes(2**16)

    assert await post(gateway, data=endless()) == 413
    compressed = gzip.compress(bytes(2 * limits.MAX_BODY_BYTES))
    assert await post(gateway, headers=OPERATOR | {"Content-Encoding": "gzip"}, data=compressed) == 415
    monkeypatch.setattr(limits, "BODY_S", 0.05)
    assert await raw(gateway, head + b"Content-Length: 10\r\n\r\n{") == 408


async def test_a_client_that_does_not_read_its_reply_is_dropped(monkeypatch, caplog):
    monkeypatch.setattr(limits, "REPLY_S", 0.2)
    app, dropped = guarded_app(WebSettings()), asyncio.Event()

    async def large(request):
        request.task.add_done_callback(lambda _: dropped.set())
        return web.Response(body=bytes(32 * 2**20))

    app.router.add_get("/", large)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with listening(app, listener):
            with socket.create_connection(listener.getsockname()) as client:
                client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
                await eventually(dropped.is_set)
    assert not caplog.records


async def test_the_rate_limit_lifts_again_and_spares_the_probes(bus, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS_PER_WINDOW", 3)
    monkeypatch.setattr(limits, "WINDOW_S", 3600)
    async with gateway_on(bus) as gateway:
        replies = [await gateway.reply("games") for _ in range(4)]
        assert [reply.status for reply in replies] == [200, 200, 200, 429]
        assert int(replies[-1].headers["Retry-After"]) > 0
        await gateway.get("/healthz")
        monkeypatch.setattr(limits, "WINDOW_S", 0)
        await gateway.get("games")


async def test_streams_past_the_limit_are_refused_until_one_closes(bus, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OPEN_REQUESTS", 2)
    async with gateway_on(bus) as gateway, gateway.sse():
        async with gateway.ws():
            assert "the limit is 2" in (await gateway.get("stream", 503))["error"]
        await eventually(lambda: gateway.metric("stream_clients") == 1)
        await gateway.get("games")


async def test_no_token_reaches_a_log(bus, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    async with gateway_on(bus, read_token=READ) as gateway:
        for request in (
            f"GET /api/v1/games?token={READ} x HTTP/1.1\r\n\r\n",
            f"GET /api/v1/games?token={READ}&{'a' * 9000} HTTP/1.1\r\n\r\n",
            f"GET / HTTP/1.1\r\nHost: localhost\r\nAuthorization : Bearer {TOKEN}\r\n\r\n",
            f"GET / HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\0\r\n\r\n",
        ):
            assert await raw(gateway, request.encode()) == 400
        async with gateway.ws(f"token={READ}", {"Sec-WebSocket-Protocol": READ}):
            pass
        monkeypatch.setattr(games, "page_reply", None)
        assert "NoneType" not in (await gateway.get(f"games?token={READ}", 500))["error"]
    assert "GET /api/v1/games failed" in caplog.text
    assert READ not in caplog.text and TOKEN not in caplog.text


def test_the_limit_on_open_files_is_raised():
    program = """
import resource
from winprob_services.web.guard import guarded_app
from winprob_services.web.settings import WebSettings
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1000))
guarded_app(WebSettings())
print(resource.getrlimit(resource.RLIMIT_NOFILE))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(1000, 1000)\n"

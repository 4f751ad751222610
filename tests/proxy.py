"""A forward proxy that wants a password, and reaches only loopback."""

import asyncio
import base64
from contextlib import closing, suppress

import pytest
from yarl import URL

LOGIN = "studio:hush"


class Proxy:
    def __init__(self, monkeypatch, netrc):
        self.targets = []
        self.heads = []
        self._monkeypatch, self._netrc = monkeypatch, netrc

    def announce(self, login=LOGIN, no_proxy=""):
        """Set the proxy variables, beside a .netrc whose password must reach nobody."""
        self._netrc.write_text("default login me password private\n")
        self._monkeypatch.setenv("NETRC", str(self._netrc))
        address = f"{login}@127.0.0.1:{self.port}"
        for name, value in {"http": address, "https": f"http://{address}", "no": no_proxy}.items():
            self._monkeypatch.delenv(f"{name}_proxy", raising=False)
            self._monkeypatch.setenv(f"{name.upper()}_PROXY", value)

    async def serve(self, reader, writer):
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            method, target, rest = head.split(" ", 2)
            self.heads.append(head)
            if f"Proxy-Authorization: Basic {base64.b64encode(LOGIN.encode()).decode()}\r\n" not in rest:
                writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
                return
            self.targets.append(target)
            url = URL(f"//{target}" if method == "CONNECT" else target)
            answers, onward = await asyncio.open_connection("127.0.0.1", url.port)
            if method == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                onward.write(f"{method} {url.raw_path_qs} {rest[:-2]}Connection: close\r\n\r\n".encode())
            await asyncio.gather(_copy(reader, onward), _copy(answers, writer))


async def _copy(reader, writer):
    with closing(writer):
        while chunk := await reader.read(2**16):
            writer.write(chunk)


@pytest.fixture
async def proxy(monkeypatch, tmp_path):
    proxy = Proxy(monkeypatch, tmp_path / "netrc")
    async with await asyncio.start_server(proxy.serve, "127.0.0.1", 0) as server:
        proxy.port = server.sockets[0].getsockname()[1]
        yield proxy

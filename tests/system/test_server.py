"""The server under `run`: finding it, and what is said when it cannot work. Each remedy is followed."""

import asyncio
import os
import re
import shlex
import socket
import subprocess
import sys
import urllib.error

import pytest

from tests.ingest.ingesting import as_pushed
from tests.needs import command, program, winprob
from tests.services.games import GAME, made_up
from tests.stack import TOKEN, Run, running, started, until, valkey, valkey_program
from winprob.errors import InputError
from winprob_services.bus import connection
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.supervisor import valkey as finding

MESSAGES = as_pushed(made_up(1))


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Puts a program that states a version on a PATH of its own, beside an empty cache."""
    valkey_program()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(finding, "user_cache_path", lambda name: tmp_path / "cache")

    def put(version):
        (server := tmp_path / "redis-server").write_text(f"#!/bin/sh\necho Redis server v={version} sha=0\n")
        server.chmod(0o700)
        return server

    return put


async def test_a_redis_6_on_the_path_is_passed_over(path, tmp_path):
    (prefix := tmp_path / "cache" / "valkey").mkdir(parents=True)
    (prefix / "installed").touch()
    path("6.2.6")
    assert await finding.find_server() == prefix / "bin" / "valkey-server"
    assert path("10.0.1") == await finding.find_server()


async def test_a_server_that_is_too_old_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(connection, "OLDEST_SERVER", 99)
    with valkey() as url, pytest.raises(InputError, match=r"is Redis \d+\.\d+.* needs Redis 99 or later"):
        async with connection.connect(BusSettings(redis_url=url)):
            pass


async def test_a_download_that_hangs_ends_with_the_remedy_and_so_does_a_wait_for_it(
    path, tmp_path, monkeypatch
):
    path("6.2.6")
    monkeypatch.setattr(finding, "SLOW_INSTALL_S", 0.1)
    monkeypatch.setattr(finding, "LONGEST_INSTALL_S", 1)
    said = []
    with socket.create_server(("127.0.0.1", 0)) as silent:
        variables = {"HTTPS_PROXY": f"http://127.0.0.1:{silent.getsockname()[1]}", "NO_PROXY": ""}
        for name, value in (variables | {"RATTLER_CACHE_DIR": str(tmp_path / "rattler")}).items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.lower(), value)
        both = finding.find_server(said.append), finding.find_server()
        for outcome in await asyncio.gather(*both, return_exceptions=True):
            assert isinstance(outcome, InputError)
            assert re.search("not done in 1 seconds.*HTTPS_PROXY.*on PATH.*--redis-url", str(outcome))
    assert "redis-server is older than Redis 7, so Valkey is being installed" in said[0]
    assert "slow or stuck" in said[1]


def rows(run):
    return until(lambda: run.get(f"/api/v1/games/{GAME}"))["rows"]


def test_a_damaged_file_is_mended_as_the_message_says(tmp_path):
    folder = tmp_path / "my games"
    with running(data_dir=folder) as run:
        run.post("/api/v1/plays", MESSAGES[:31])
        until(lambda: rows(run) == 30)
    [newest], [base] = folder.glob("*/*.incr.aof"), folder.glob("*/*.base.*")
    with newest.open("ab") as file:
        file.write(bytes(4096))  # As a power cut can leave it.
    refused = winprob("run", "--port", 0, "--data-dir", folder)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "is damaged" in line) == (1, True)
    subprocess.run(shlex.split(line.split("`")[1]), input=b"y\n", capture_output=True, check=True)
    with running(data_dir=folder) as run:
        assert rows(run) == 30

    os.truncate(base, 20)
    refused = winprob("run", "--port", 0, "--data-dir", folder)
    assert "--fix" not in refused.stderr
    os.renames(re.search("or move (.*) away", refused.stderr)[1], tmp_path / "aside")
    with running(data_dir=folder) as run:
        assert run.get("/api/v1/games") == []


@pytest.mark.skipif(sys.platform != "linux", reason="the small disk is a tmpfs")
def test_a_full_disk_is_named_and_loses_nothing_that_was_taken(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounted = [
        program("unshare"),
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@"',
        disk,
    ]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs of its own")
    arguments = command("run", "--port", 0, "--data-dir", disk / "data")
    environment = os.environ | {"WINPROB_WRITE_TOKEN": TOKEN}

    fill_first = "sh", "-c", 'cat /dev/zero > "$0" 2> /dev/null; exec "$@"', disk / "filler"
    refused = subprocess.run([*mounted, *fill_first, *arguments], capture_output=True, text=True)
    assert re.fullmatch("winprob: the disk that holds .* is full: free some space.*\n", refused.stderr)

    with (
        (log := tmp_path / "log").open("w") as output,
        started([*mounted, *arguments], stdout=output, stderr=output, env=environment) as process,
    ):
        run, filler = Run(process, log), f"/proc/{process.pid}/root{disk}/filler"
        run.post("/api/v1/plays", MESSAGES[:31])
        with pytest.raises(OSError, match="No space"), open(filler, "wb") as file:  # noqa: PTH123
            file.write(bytes(2**23))
        run.printed("the disk that holds .* is full.*free some space")
        with pytest.raises(urllib.error.HTTPError, match="503"):
            run.post("/api/v1/plays", MESSAGES[31:41])
        os.truncate(filler, 0)
        until(lambda: rows(run) == 30)
        until(lambda: run.post("/api/v1/plays", MESSAGES[31:41]))
        until(lambda: rows(run) == 40)

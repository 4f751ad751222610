"""Replicas, Sentinel and Cluster, with passwords and TLS."""

import json
import logging
import signal
import subprocess
from contextlib import nullcontext

import pytest
import redis

from tests.needs import program
from tests.services.games import GAME, made_up, message, scored
from tests.stack import PATIENCE_S, Stack, eventually, free_port, stack_on, until, valkey_program
from tests.system.deployment import deployment
from winprob.errors import InputError
from winprob.game.details import Game
from winprob_services.bus import keys
from winprob_services.bus.connection import BUS_ERRORS, connect
from winprob_services.bus.messages.inputs import Put
from winprob_services.bus.publish import Busy
from winprob_services.bus.replicas import LEASE_S, SIGN_IN_S
from winprob_services.bus.settings import BusSettings

PASSWORD = "a-password"


@pytest.fixture
def tls(tmp_path):
    """A server's options, a client's, and the end of a URL."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    server = {
        "tls-cert-file": certificate,
        "tls-key-file": key,
        "tls-ca-cert-file": certificate,
        "tls-auth-clients": "no",
        "tls-replication": "yes",
        "tls-cluster": "yes",
        "requirepass": PASSWORD,
        "masterauth": PASSWORD,
    }
    client = {"ssl": True, "ssl_ca_certs": str(certificate), "password": PASSWORD}
    return server, client, f"?ssl_ca_certs={certificate}"


async def test_a_cluster_with_tls_and_a_password(tmp_path, tls):
    server, client, query = tls
    with deployment(tmp_path) as up:
        url = up.cluster(server, **client).replace("redis://", f"rediss://:{PASSWORD}@") + query
        async with connect(BusSettings(redis_url=url), 10) as bus, stack_on(bus) as stack:
            games = [made_up(seed, f"game-{seed}") for seed in range(8)]
            for game in games:
                await stack.replay(game)
            assert [await stack.rows(game.details.game_id) for game in games] == list(map(scored, games))
            assert all(keyspace for keyspace in await bus.info("keyspace"))


async def test_sentinel_with_tls_and_a_password_carries_a_game_through_a_failover(tmp_path, tls):
    server, client, query = tls
    game, port = made_up(1), free_port()
    with deployment(tmp_path) as up:
        primary = up.valkey(server)
        up.valkey(server | {"replicaof": f"127.0.0.1 {primary.port}", "repl-diskless-sync-delay": 0})
        first = redis.Redis("127.0.0.1", primary.port, **client)
        until(lambda: first.info("replication").get("slave0", {}).get("state") == "online")
        watching = [
            f"monitor games 127.0.0.1 {primary.port} 1",
            f"auth-pass games {PASSWORD}",
            "down-after-milliseconds games 1000",
        ]
        lines = [
            f"{name} {value}"
            for name, value in (server | {"port": 0, "tls-port": port, "bind": "127.0.0.1"}).items()
        ]
        (configuration := tmp_path / "sentinel.conf").write_text(
            "\n".join([*lines, *(f"sentinel {line}" for line in watching)])
        )
        up.start("sentinel", port, [valkey_program(), configuration, "--sentinel"])
        sentinel = redis.Redis("127.0.0.1", port, **client)
        until(lambda: [one for one in sentinel.sentinel_slaves("games") if one["master-link-status"] == "ok"])

        url = f"rediss+sentinel://:{PASSWORD}@127.0.0.1:{free_port()},127.0.0.1:{port}/games{query}"
        async with connect(BusSettings(redis_url=url), 10) as bus, stack_on(bus) as stack:
            await stack.replay(Game(game.details, game.plays[:40]))
            first.set("replicated", 1)
            assert first.wait(1, 10_000) == 1
            primary.stop()

            async def rest_is_taken():
                try:
                    await stack.send(message(Put, game.plays[40:]))
                except (Busy, *BUS_ERRORS):
                    return False
                return True

            await eventually(rest_is_taken)
            assert await stack.rows(GAME) == scored(game)


@pytest.mark.parametrize(
    ("demands", "query", "works"),
    [
        ("", "", True),
        ("requirepass hush/2", "?sentinel_password=hush%2F2&db=1", True),
        ("user default off\nuser me on >hush +@all", "?sentinel_username=me&sentinel_password=hush", True),
        ("requirepass hush", "", False),
        ("requirepass hush", "?sentinel_password=hush-and-wrong", False),
    ],
)
async def test_sentinels_have_their_own_password_or_none(tmp_path, caplog, demands, query, works):
    caplog.set_level(logging.INFO)
    with deployment(tmp_path) as up:
        primary, port = up.valkey({"requirepass": PASSWORD}), free_port()
        (configuration := tmp_path / "sentinel.conf").write_text(
            f"port {port}\nbind 127.0.0.1\n{demands}\n"
            f"sentinel monitor games 127.0.0.1 {primary.port} 1\nsentinel auth-pass games {PASSWORD}\n"
        )
        up.start("sentinel", port, [valkey_program(), configuration, "--sentinel"])
        url = f"redis+sentinel://:{PASSWORD}@127.0.0.1:{port}/games{query}"
        refused = pytest.raises(InputError, match=r"end --redis-url with \?sentinel_password=PASSWORD$")
        with nullcontext() if works else refused:
            async with connect(BusSettings(redis_url=url), PATIENCE_S) as bus:
                assert await bus.redis.exists(keys.FORMAT)
    assert "hush" not in caplog.text


async def test_a_replica_takes_over_from_a_dead_one_and_stops_cleanly(tmp_path):
    assert LEASE_S + SIGN_IN_S < 5  # The promise. `python -m benchmarks.takeover` times it.
    games = [made_up(seed, f"game-{seed}") for seed in range(8)]
    with deployment(tmp_path) as up:
        up.services(url := up.single(), 2, ("model", "monitor"))
        async with connect(BusSettings(redis_url=url), 10) as bus:
            stack = Stack(bus)

            async def all_signed_in():
                return [await bus.redis.zcard(keys.replicas(name)) for name in ("model", "monitor")] == [2, 2]

            await eventually(all_signed_in)
            for game in games:
                await stack.replay(Game(game.details, game.plays[:40]))
            for name in ("model", "monitor"):
                up.named(name)[0].stop()
            for game in games:
                await stack.replay(game)
                assert await stack.rows(game.details.game_id) == scored(game)

            up.named("valkey")[0].stop()
            survivors = [up.named(name)[1] for name in ("model", "monitor")]
            until(lambda: all(survivor.log.read_text() for survivor in survivors))
            assert [survivor.stop(signal.SIGTERM) for survivor in survivors] == [0, 0]
            line = json.loads(survivors[0].log.read_text().splitlines()[0])
            assert (line["service"], line["level"]) == ("model", "warning")

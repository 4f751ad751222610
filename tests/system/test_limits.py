"""Each stated limit, met and then passed, on real processes under a memory cap."""

import itertools
import json
import re
import resource
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from http.client import HTTPConnection

import pytest

from tests.stack import until
from tests.system.capped import MIB, SHARDS, cap, capped
from winprob.alerts.watch import MAX_SWINGS
from winprob.game.details import Details
from winprob.game.plays import MAX_PERIOD, MAX_PLAYS, MAX_SCORE, MAX_TEXT
from winprob.game.points import MAX_POINTS
from winprob_services.bus import keys
from winprob_services.bus.connection import connect
from winprob_services.bus.limits import (
    MAX_BACKLOG,
    MAX_FORECASTERS,
    MAX_OPEN_GAMES_PER_SHARD,
    MAX_SOURCES_PER_GAME,
)
from winprob_services.bus.messages.inputs import Describe
from winprob_services.bus.publish import Publisher
from winprob_services.bus.settings import BusSettings
from winprob_services.ingest.pushed.translation import MAX_BATCH, MAX_GAMES_IN_BATCH
from winprob_services.web.limits import MAX_BODY_BYTES

pytestmark = [
    pytest.mark.xdist_group("limits"),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process's memory"),
]

# What each may take beyond its size at rest.
ROOM = {"ingest": 256 * MIB, "model": 160 * MIB, "monitor": 176 * MIB, "gateway": 72 * MIB}
OPEN_FILES, OPEN_REQUESTS = 1024, 512  # A service keeps the other files for Redis and for refusals.

_serial = itertools.count()


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    with capped(tmp_path_factory.mktemp("limits"), ROOM, OPEN_FILES) as system:
        yield system


@pytest.fixture
def system(processes):
    """Afterwards an ordinary game runs, and no service has died, run short or set anything aside."""
    yield processes
    game_id = f"ordinary-{next(_serial)}"
    processes.take("plays", [*plays(game_id, 20), final(game_id)])
    assert shown(processes, game_id, status="final")["p_home"] == 1
    for name, service in processes.services.items():
        assert service.process.poll() is None
        assert resource.prlimit(processes.pid(name), resource.RLIMIT_DATA) == (processes.caps[name],) * 2
        assert "MemoryError" not in (log := service.log.read_text()) and "Traceback" not in log
    assert [processes.metric(name, "set_aside_total") for name in ("model", "monitor")] == [0, 0]
    assert rejections(processes, "model") == []  # Nothing that ingest acknowledged was refused later.


def plays(game_id, count, **fields):
    play = {"game_id": game_id, "period": 1, "kind": "other"} | fields
    return [play | {"play_id": n, "clock": 720 - n / 5} for n in range(count)]


def final(game_id):
    return {"game_id": game_id, "period": 4, "clock": 0, "home_score": 9, "away_score": 7, "status": "final"}


def series(name, count, first=0, forecaster="f0"):
    points = [{"time": first + n, "p_home": 0.5} for n in range(count)]
    return {"forecaster": forecaster, "series": name, "points": points}


def shown(system, game_id, **expected):
    """The game as the gateway serves it, once it has these values."""

    def matching():
        game = json.loads(system.ask("gateway", f"/api/v1/games/{game_id}")[1])
        return "error" not in game and expected.items() <= game.items() and game

    return until(matching)


def refusal(system, kind, body, status=400):
    answer, text = system.post(kind, body)
    assert answer == status, text
    return json.loads(text)["error"]


def rejections(system, service):
    entries = system.redis.xrange(keys.REJECTED)
    return [(id_, one[b"reason"].decode()) for id_, one in entries if one[b"service"].decode() == service]


def filled(item):
    """As many copies as one body holds."""
    return b"[%b]" % b",".join([item] * ((MAX_BODY_BYTES - 2) // (len(item) + 1)))


def test_a_capped_process_gets_its_room_and_no_more():
    program = "print(flush=True); input(); kept = bytearray(24 << 20); print('fits'); bytearray(16 << 20)"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as process:
        process.stdout.readline()
        cap(process.pid, 32 * MIB)
        output, errors = process.communicate("\n")
    assert (output, errors.splitlines()[-1]) == ("fits\n", "MemoryError")


def test_body_size(system):
    body = json.dumps(plays("body", 3)).encode().ljust(MAX_BODY_BYTES)
    system.take("plays", body)
    shown(system, "body", rows=3)
    for kind in ("plays", "forecasts"):
        assert "the limit is 8 MiB" in refusal(system, kind, body + b" ", 413)


def test_a_full_body_of_the_smallest_messages(system):
    assert f"limit is {MAX_BATCH}" in refusal(system, "plays", filled(b'{"game_id":"a"}'))
    smallest = b'{"forecaster":"a","series":"a"}'
    assert f"limit is {MAX_GAMES_IN_BATCH}" in refusal(system, "forecasts", filled(smallest))


def test_nesting(system):
    """The formats have no depth to spare, so the first level too many is named."""
    deep = MAX_BODY_BYTES // 8
    for kind, body, cause in (
        ("plays", b"[" * MAX_BODY_BYTES, "each message must be an object"),
        ("plays", b'{"text":' * deep, "`text` must be text"),
        ("plays", b'{"more":' * deep, "unknown field `more`"),
        ("forecasts", b'{"points":' + b"[" * deep, "each of `points` must be an object"),
    ):
        assert cause in refusal(system, kind, body)


def test_batch_size_with_the_widest_text(system):
    def body(batch):
        return json.dumps(batch, ensure_ascii=False).encode()

    text = "🏀" * 394
    batch = plays("wide-1", MAX_BATCH // 2, text=text) + plays("wide-2", MAX_BATCH // 2, text=text)
    assert len(body(batch)) > 0.99 * MAX_BODY_BYTES
    system.take("plays", body(batch))
    for game_id in ("wide-1", "wide-2"):
        shown(system, game_id, rows=MAX_BATCH // 2, text=text)
    assert f"limit is {MAX_BATCH}" in refusal(system, "plays", body([*batch, final("wide-1")]))


def test_text_periods_and_scores(system):
    game_id = "g" * 100
    most = {"game_id": game_id, "play_id": "p" * 100, "player": "n" * 100, "text": "t" * MAX_TEXT}
    most |= {"period": MAX_PERIOD, "home_score": MAX_SCORE, "away_score": MAX_SCORE}
    system.take("plays", most | {"clock": 9})
    shown(system, game_id, rows=1)
    assert most.items() <= system.get(f"/games/{game_id}/timeline")[0].items()
    for name, value in most.items():
        more, limit = (value + "x", len(value)) if isinstance(value, str) else (value + 1, value)
        told = refusal(system, "plays", most | {"clock": 9, name: more})
        assert re.match(rf"`{name}` must be .*\b{limit}\b.* - at `\$\[0\].{name}`", told)


def test_plays_in_a_game_backwards_then_deleted_and_restored(system):
    *game, extra = plays("long", MAX_PLAYS + 1)
    system.take("plays", game[::-1])
    shown(system, "long", rows=MAX_PLAYS)
    assert f"limit is {MAX_PLAYS}" in refusal(system, "plays", extra)
    pairs = [(play | {"deleted": True}, play | {"text": "again"}) for play in game[-MAX_BATCH // 2 :]]
    system.take("plays", [message for pair in pairs for message in pair])
    shown(system, "long", rows=MAX_PLAYS, text="again")
    assert [row["play_id"] for row in system.get("/games/long/timeline")] == list(map(str, range(MAX_PLAYS)))


def test_points_in_a_series_that_swings_at_every_one(system):
    full = series("flips", MAX_POINTS)
    for point in full["points"][::2]:
        point["p_home"] = 0.15
    system.take("forecasts", full)
    assert len(shown(system, "series:f0:flips", rows=MAX_POINTS)["alerts"]) == MAX_SWINGS
    for past in (series("flips", 1, -1), series("other", MAX_POINTS + 1), [full, series("other", 1)]):
        assert str(MAX_POINTS) in refusal(system, "forecasts", past)


def test_a_restarted_ingest_knows_a_full_game_and_series(system):
    *game, extra = plays("ended", MAX_PLAYS + 1)
    system.take("plays", [*game, final("ended")])  # A final is a reading and an end, and always fits.
    system.take("forecasts", series("full", MAX_POINTS))
    shown(system, "ended", rows=MAX_PLAYS + 2, status="final")
    shown(system, "series:f0:full", rows=MAX_POINTS)
    system.restart("ingest")
    assert f"limit is {MAX_PLAYS}" in refusal(system, "plays", extra)
    assert f"limit is {MAX_POINTS}" in refusal(system, "forecasts", series("full", 1, -1))
    system.take("plays", game[0] | {"text": "A correction adds nothing."})


def test_forecasters_on_one_game(system):
    def forecasts(names, count, p_home):
        points = [{"period": 1, "clock": 720 - n / 5, "p_home": p_home} for n in range(count)]
        return [{"forecaster": name, "game_id": "crowd", "points": points} for name in names]

    names = [f"f{n}" for n in range(MAX_FORECASTERS)]
    system.take("plays", plays("crowd", 1))
    for some in (names[:16], names[16:32], names[32:48], names[48:]):
        system.take("forecasts", forecasts(some, 1000, 0.5))
    shown(system, "crowd", others=dict.fromkeys(names, 0.5))
    assert f"limit is {MAX_FORECASTERS}" in refusal(system, "forecasts", forecasts(["one-more"], 1, 0.5))
    system.restart("ingest")  # It must now read what each of them has stored.
    system.take("forecasts", forecasts(names, 1, 0.6))
    until(lambda: system.get("/games/crowd/timeline?forecaster=f63")[0]["p_home"] == 0.6)
    assert len(system.get("/games/crowd/timeline?forecaster=f63")) == 1000


async def test_sources_of_one_game(system):
    """They come from the command line, so the refusal goes to the rejected stream."""
    names = [f"source{n}" for n in range(MAX_SOURCES_PER_GAME + 1)]
    async with connect(BusSettings(redis_url=system.url, shards=SHARDS)) as bus:
        for n, name in enumerate(names):  # Each outranks the last.
            message = Describe("many", name, time.time(), 9 - n, False, Details("many", home_spread=n))
            await Publisher(bus).publish([message])
    [(entry, reason)] = until(lambda: rejections(system, "model"))
    assert f"sources for one game: the limit is {MAX_SOURCES_PER_GAME}" in reason
    shown(system, "many", home_spread=MAX_SOURCES_PER_GAME - 1)
    system.redis.xdel(keys.REJECTED, entry)


def test_open_games_and_games_in_a_batch(system):
    def send(game_ids, **details):
        for start in range(0, len(game_ids), MAX_GAMES_IN_BATCH):
            some = game_ids[start : start + MAX_GAMES_IN_BATCH]
            system.take("plays", [{"game_id": game_id} | details for game_id in some])
        system.settle()

    system.settle()
    free = MAX_OPEN_GAMES_PER_SHARD - system.redis.hlen(keys.shard(0).open_games)
    in_shard = (game_id for n in itertools.count() if keys.shard_of(game_id := f"open-{n}", SHARDS) == 0)
    *game_ids, extra = itertools.islice(in_shard, free + 1)
    too_many = [{"game_id": game_id, "total": 200} for game_id in game_ids[: MAX_GAMES_IN_BATCH + 1]]
    assert f"limit is {MAX_GAMES_IN_BATCH}" in refusal(system, "plays", too_many)
    send(game_ids, total=200)
    assert set(game_ids) <= {game["game_id"] for game in system.get("/games?status=scheduled")}
    assert f"open games: the limit is {MAX_OPEN_GAMES_PER_SHARD}" in refusal(system, "plays", plays(extra, 1))
    system.take("plays", plays(game_ids[0], 2))
    shown(system, game_ids[0], rows=2)
    send(game_ids, status="postponed")
    system.take("plays", plays(extra, 1))


def test_backlog(system):
    """Most of it is copies of one real entry, which is what a sender's retries would leave."""
    game, shard = plays("backlog", 3), keys.shard(keys.shard_of("backlog", SHARDS))
    streams = (shard.plays, shard.forecasts, shard.changes)
    with system.frozen("model"):
        system.take("plays", game[0])
        entry = next(one for _, one in system.redis.xrange(shard.plays) if b"backlog" in one[b"messages"])
        until(lambda: not any(map(system.redis.xlen, streams[1:])))

        def fill_to(size):
            pipeline = system.redis.pipeline(transaction=False)
            for _ in range(size - system.redis.xlen(shard.plays)):
                pipeline.xadd(shard.plays, entry)
            pipeline.execute()

        fill_to(MAX_BACKLOG * 3 // 4)  # Past half, ticks no longer join it.
        fill_to(MAX_BACKLOG - 1)
        system.take("plays", game[1])
        assert f"{MAX_BACKLOG} entries waiting" in refusal(system, "plays", game[2], 503)
    system.settle()
    shown(system, "backlog", rows=2)
    system.take("plays", game[2])
    shown(system, "backlog", rows=3)


def test_a_full_redis(system):
    taken = 0

    def is_refused():
        nonlocal taken
        status, text = system.post("plays", plays(f"fill-{taken}", 100, text="x" * MAX_TEXT))
        taken += status == 200
        assert status in (200, 503) and taken < 1000, text
        system.settle()
        return status == 503 and text

    system.settle()
    system.redis.config_set("maxmemory", int((system.redis.info()["used_memory"] + 2 * MIB) / 0.8))
    try:
        assert "80% of its maxmemory" in until(is_refused)
    finally:
        system.redis.config_set("maxmemory", 0)
    assert taken
    for n in range(taken):
        shown(system, f"fill-{n}", rows=100)
    until(lambda: not is_refused())


def viewer(system, query, stack, buffer=None):
    """A stream's reply, with its headers read."""
    client = HTTPConnection("127.0.0.1", system.services["gateway"].port, timeout=90)
    stack.callback(client.close)
    client.sock = socket.socket()
    client.sock.settimeout(client.timeout)
    if buffer:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
    client.sock.connect((client.host, client.port))
    client.request("GET", f"/api/v1/stream?{query}")
    return stack.enter_context(client.getresponse())


def read_until(reply, text):
    assert any(text in line for line in reply)


def test_streams(system):
    """The limit is 50,000, or as here what the process's open files allow."""
    with ExitStack() as stack:
        viewers = [viewer(system, "game=watched", stack) for _ in range(OPEN_REQUESTS)]
        assert {reply.status for reply in viewers} == {200}
        status, text = system.ask("gateway", "/api/v1/stream")
        assert (status, f"streams: the limit is {OPEN_REQUESTS}" in text) == (503, True)
        assert system.ask("gateway", "/healthz")[0] == 200
        system.take("plays", plays("watched", 1, text="Seen by all"))
        for reply in viewers:
            read_until(reply, b"Seen by all")
    until(lambda: system.ask("gateway", "/metrics")[0] == 200)
    until(lambda: system.metric("gateway", "stream_clients") == 0)


def test_clients_that_stop_reading_are_dropped_and_hold_no_memory(system):
    """Each has a filter, and so bytes, of its own. Keeping them would take over twice the gateway's room."""
    stuck, rounds, dropped = 8, 640, system.metric("gateway", "dropped_clients_total")
    with ExitStack() as stack:
        for n in range(stuck):
            viewer(system, f"game=busy,other-{n}", stack, buffer=4096)
        reader = viewer(system, "game=busy", stack)
        for n in range(rounds):
            system.take("plays", plays("busy", 60, text=f"Round {n}.".ljust(MAX_TEXT, "x")))
            read_until(reader, b"Round %d." % n)
        assert stuck * rounds * 60 * MAX_TEXT > 2 * ROOM["gateway"]
        until(lambda: system.metric("gateway", "dropped_clients_total") == dropped + stuck)
        assert system.metric("gateway", "stream_clients") == 1

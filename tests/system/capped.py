"""The four services as processes that the kernel lets grow only so far, and a client for them."""

import json
import re
import resource
import signal
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import redis

from tests.needs import command
from tests.stack import free_port, until
from tests.system.deployment import SERVICES, TOKEN, deployment
from winprob_services.bus import keys

MIB = 2**20
SHARDS = 2


def memory(pid, kind="VmData"):
    return int(re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def cap(pid, room):
    """Counted from what it has now, since numpy reserves address space for each of the machine's cores."""
    most = memory(pid) + room
    resource.prlimit(pid, resource.RLIMIT_DATA, (most, most))
    return most


class Capped:
    def __init__(self, up, room, open_files):
        url = up.single()
        self.url, self.redis, self._room = url, redis.from_url(url, protocol=2), room
        until(self.redis.ping)
        settings = {"WINPROB_REDIS_URL": url, "WINPROB_WRITE_TOKEN": TOKEN, "WINPROB_SHARDS": f"{SHARDS}"}
        limited = ["sh", "-c", f'ulimit -n {open_files} && exec "$@"', "sh"]
        self.services, self.caps = {}, {}
        for name in SERVICES:
            port = free_port()
            self.services[name] = up.start(name, port, [*limited, *command(name, "--port", port)], settings)
        for name in SERVICES:
            self._cap(name)

    def _cap(self, name):
        until(lambda: self.ask(name, "/readyz")[0] == 200)
        if name == "model":  # It loads its tables once it is listening.
            self.settle()
        self.caps[name] = cap(self.pid(name), self._room[name])

    def pid(self, name):
        return self.services[name].process.pid

    def restart(self, name):
        self.services[name].stop()
        self.services[name].start()
        self._cap(name)

    @contextmanager
    def frozen(self, name):
        self.services[name].process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.services[name].process.send_signal(signal.SIGCONT)

    def ask(self, name, path, body=None):
        """The status and the text of the reply."""
        url = f"http://127.0.0.1:{self.services[name].port}{path}"
        request = urllib.request.Request(url, body, {"Authorization": f"Bearer {TOKEN}"})
        try:
            with urllib.request.urlopen(request, timeout=90) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def post(self, kind, body):
        return self.ask(
            "ingest", f"/api/v1/{kind}", body if type(body) is bytes else json.dumps(body).encode()
        )

    def take(self, kind, body):
        status, text = self.post(kind, body)
        assert status == 200, text

    def get(self, path):
        status, text = self.ask("gateway", f"/api/v1{path}")
        assert status == 200, text
        return json.loads(text)

    def metric(self, name, metric):
        text = self.ask(name, "/metrics")[1]
        return float(re.search(rf"^winprob_{name}_{metric} (\S+)", text, re.MULTILINE)[1])

    def settle(self):
        """Wait until all that has been acknowledged has been through every service."""
        until(lambda: self.redis.exists(keys.PULSE))
        for shard in map(keys.shard, range(SHARDS)):
            for stream in (shard.plays, shard.forecasts, shard.changes):
                until(lambda stream=stream: not self.redis.xlen(stream))


@contextmanager
def capped(folder, room, open_files=1024):
    with deployment(folder) as up:
        yield Capped(up, room, open_files)

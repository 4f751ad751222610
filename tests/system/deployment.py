"""Every service and Valkey as real processes on loopback, which can be killed, frozen and started again."""

import asyncio
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import redis

from tests.needs import command
from tests.stack import TOKEN, free_port, until, valkey_program

SERVICES = ("ingest", "model", "monitor", "gateway")


class Process:
    def __init__(self, name, port, arguments, folder, env=None):
        self.name, self.port, self.log = name, port, folder / f"{name}-{port}.log"
        self._arguments, self._env = list(map(str, arguments)), os.environ | (env or {})
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._arguments, stdout=log, stderr=log, env=self._env)

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.wait(30)

    async def crash(self, seconds):
        self.stop()
        await asyncio.sleep(seconds)
        self.start()

    async def freeze(self, seconds):
        self.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(seconds)
        self.process.send_signal(signal.SIGCONT)


class Deployment:
    def __init__(self, folder, stops):
        self.folder, self._stops, self.processes = folder, stops, []

    def start(self, name, port, arguments, env=None):
        self.processes.append(process := Process(name, port, arguments, self.folder, env))
        self._stops.callback(process.stop)
        return process

    def valkey(self, options=()):
        port, options = free_port(), dict(options)
        (own := self.folder / f"valkey-{port}").mkdir()
        options |= {"port": 0, "tls-port": port} if "tls-key-file" in options else {"port": port}
        options |= {"bind": "127.0.0.1", "dir": own, "appendonly": "yes", "appendfsync": "always"}
        (configuration := own / "valkey.conf").write_text("".join(f"{k} {v}\n" for k, v in options.items()))
        return self.start("valkey", port, [valkey_program(), configuration, "--save", ""])

    def single(self, *, unix=False):
        if not unix:
            return f"redis://127.0.0.1:{self.valkey().port}"
        self.valkey({"unixsocket": self.folder / "valkey.sock"})
        return f"unix://{self.folder}/valkey.sock"

    def cluster(self, options=(), **client):
        """Three primaries, which between them hold the hub and the shards."""
        bus_ports = [free_port() for _ in range(3)]
        nodes = [
            self.valkey({"cluster-enabled": "yes", "cluster-port": port, **dict(options)})
            for port in bus_ports
        ]
        clients = [redis.Redis("127.0.0.1", node.port, **client) for node in nodes]
        for number, one in enumerate(clients):
            until(one.ping)
            one.execute_command("CLUSTER", "ADDSLOTSRANGE", number * 5462, min(16383, number * 5462 + 5461))
            one.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for one in clients[1:]:
            one.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, bus_ports[0])
        until(lambda: all(one.cluster("INFO")["cluster_state"] == "ok" for one in clients))
        return f"redis://127.0.0.1:{nodes[0].port}"

    def services(self, url, replicas=1, names=SERVICES):
        for name in names * replicas:
            settings = {"WINPROB_REDIS_URL": url, "WINPROB_WRITE_TOKEN": TOKEN}
            self.start(name, port := free_port(), command(name, "--port", port), settings)

    def all_are_running(self):
        return all(one.process.poll() is None for one in self.processes)

    def named(self, name):
        return [process for process in self.processes if process.name == name]


@contextmanager
def deployment(folder):
    with ExitStack() as stops:
        up = Deployment(folder, stops)
        try:
            yield up
        except Exception as error:
            for one in up.processes:
                last_lines = one.log.read_text().splitlines()[-40 if one.process.poll() is not None else -3 :]
                error.add_note(
                    f"{one.log.stem}, exit status {one.process.poll()}:\n  " + "\n  ".join(last_lines)
                )
            raise

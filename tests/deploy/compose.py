"""The compose file without an engine: read by the real docker-compose, and run as plain processes."""

import asyncio
import fcntl
import getpass
import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import rattler
from platformdirs import user_cache_path

from tests.needs import ROOT, program
from tests.stack import free_port, started, until, valkey_program

PORTS = {
    "gateway": 8000,
    "ingest": 8001,
    "model": 8002,
    "monitor": 8003,
    "proxy": 8080,
    "valkey": 6379,
    "mosquitto": 1883,
    "prometheus": 9090,
    "alertmanager": 9093,
}
_FROM_DEBIAN = ("haproxy", "mosquitto", "mosquitto_passwd", "mosquitto_sub", "prometheus", "wget")


@cache
def _compose_program():
    prefix = user_cache_path("winprob", ensure_exists=True) / "docker-compose"

    async def install():
        system = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], ["docker-compose >=5"], virtual_packages=system)
        await rattler.install(packages, prefix, show_progress=False)

    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            asyncio.run(install())
            (prefix / "installed").touch()
    return prefix / "bin" / "docker-compose"


def checkout(folder, **settings):
    """A copy of the deployment's files with new secrets, and `settings` added to its .env."""
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    for name in ("docker-compose.yml", ".env.example"):
        shutil.copy(ROOT / name, folder)
    subprocess.run([folder / "deploy" / "make-env"], check=True, capture_output=True)
    with (folder / ".env").open("a") as env:
        env.writelines(f'{name}="{value}"\n' for name, value in settings.items())
    return folder


def variables(folder):
    return dict(re.findall(r'^(\w+)="?(.*?)"?$', (folder / ".env").read_text(), re.MULTILINE))


def config(folder):
    arguments = [_compose_program(), "config", "--format", "json"]
    return subprocess.run(arguments, cwd=folder, env={"HOME": folder}, capture_output=True, text=True)


def fetch(url, body=None, **headers):
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, headers), timeout=60) as reply:
        return json.load(reply)


class Deployment(ExitStack):
    """Names and 0.0.0.0 become loopback, ports become free ones, and mounts become folders."""

    def __init__(self, folder, scale=None, **settings):
        super().__init__()
        self.folder = checkout(folder, **settings)
        self.env = variables(folder)
        self.services = json.loads(config(folder).stdout.replace("$$", "$"))["services"]
        self.ports = {name: [free_port() for _ in range((scale or {}).get(name, 1))] for name in PORTS}
        self.processes = {}
        self._bin = folder / "bin"
        self._bin.mkdir()
        programs = {name: program(name) for name in _FROM_DEBIAN} | {
            "alertmanager": program("prometheus-alertmanager"),
            "valkey-server": valkey_program(),
            **{
                f"valkey-{tool}": str(valkey_program()).removesuffix("server") + tool
                for tool in ("cli", "check-aof")
            },
        }
        for name, path in programs.items():
            (self._bin / name).symlink_to(path)

    def url(self, name, path=""):
        return f"http://127.0.0.1:{self.ports[name][0]}{path}"

    def up(self, *names):
        """Start every replica, and wait until each passes its own health check."""
        replicas = [(name, port) for name in names for port in self.ports[name]]
        for name, port in replicas:
            service = self.services[name]
            self._mount(name)
            arguments = [self._local(name, a) for a in (*(service["entrypoint"] or ()), *service["command"])]
            with (self.folder / f"{name}.log").open("a") as log:
                process = started(arguments, env=self._environment(name, port), stdout=log, stderr=log)
                self.processes[name, port] = self.enter_context(process)
        for name, port in replicas:
            until(lambda name=name, port=port: self._has_started(name, port))

    def kill(self, name, replica=0):
        process = self.processes[name, self.ports[name][replica]]
        process.kill()
        process.wait()

    def is_healthy(self, name, port=None):
        _, test = self.services[name]["healthcheck"]["test"]
        environment = self._environment(name, port or self.ports[name][0])
        check = subprocess.run(self._local(name, test), shell=True, env=environment, capture_output=True)
        return check.returncode == 0

    def run(self, name, line):
        """A shell line, as `docker compose exec` would run it."""
        line = line.replace("valkey-cli", f"valkey-cli -p {PORTS[name]}")
        environment = self._environment(name, self.ports[name][0])
        options = {"shell": True, "cwd": self.folder, "env": environment}
        return subprocess.check_output(self._local(name, line), text=True, **options)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def prometheus(self, route, **parameters):
        return fetch(self.url("prometheus", f"/api/v1/{route}?{urlencode(parameters)}"))["data"]

    def query(self, expression):
        return self.prometheus("query", query=expression)["result"]

    def _has_started(self, name, port):
        assert self.processes[name, port].poll() is None, self.log(name)
        return self.is_healthy(name, port)

    def _environment(self, name, port):
        given = {k: self._local(name, v) for k, v in self.services[name].get("environment", {}).items()}
        path = os.pathsep.join([str(self._bin), str(Path(sys.executable).parent), os.defpath])
        given["PYTHONPATH"] = os.pathsep.join(str(ROOT / name) for name in ("shared", "services"))
        return given | {"PATH": path} | ({"WINPROB_PORT": str(port)} if "WINPROB_PORT" in given else {})

    def _mounts(self, name):
        service = self.services[name]
        targets = [*service["tmpfs"], *(volume["target"] for volume in service.get("volumes", ()))]
        return {target: self.folder / name / target.replace("/", "_") for target in targets}

    def _mount(self, name):
        mounts = self._mounts(name)
        for folder in mounts.values():
            folder.mkdir(parents=True, exist_ok=True)
        for volume in self.services[name].get("volumes", ()):
            for file in Path(volume["source"]).iterdir() if volume["type"] == "bind" else ():
                text = self._adapted(file.name, self._local(name, file.read_text()))
                (mounts[volume["target"]] / file.name).write_text(text)

    def _local(self, name, text):
        own_files = str(self.folder.parent)  # They can be under /tmp, which is also a mount.
        changes = {own_files: own_files, "0.0.0.0": "127.0.0.1"} | self._mounts(name)
        for service, port in PORTS.items():
            own = self.ports[service][0]
            changes |= {f"{service}:{port}": f"127.0.0.1:{own}", str(port): own}
        found = "|".join(map(re.escape, changes))
        return re.sub(rf"(?<![\w/])({found})\b", lambda match: str(changes[match[1]]), text)

    def _adapted(self, file, text):
        if file == "mosquitto.conf":
            return f"{text}user {getpass.getuser()}\n"
        if file != "prometheus.yml":
            return text

        def as_dns_would_answer(match):
            name, port = match.groups()
            assert int(port) == self.ports[name][0]
            targets = [f"127.0.0.1:{port}" for port in self.ports[name]]
            return json.dumps({"targets": targets, "labels": {"__meta_dns_name": name}})

        text = re.sub(r"\{names: \[(\w+)\], port: (\d+), .*\}", as_dns_would_answer, text)
        return text.replace("dns_sd_configs", "static_configs").replace("interval: 10s", "interval: 1s")

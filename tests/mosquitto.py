"""A real Mosquitto on loopback. Import the `mosquitto` fixture, or use `Mosquitto` for TLS and a password."""

import getpass
import socket
import subprocess
import time
from urllib.parse import quote

import pytest

from tests.needs import program


class Mosquitto:
    def __init__(self, folder, password=None, tls=False):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._folder, self._password, self._tls = folder, password, tls
        settings = [
            f"user {getpass.getuser()}",
            f"listener {self.port} 127.0.0.1",
            f"allow_anonymous {'false' if password else 'true'}",
            "max_queued_messages 100000",
            "set_tcp_nodelay true",
            # Every change is saved, so that a killed broker still has what it acknowledged.
            "persistence true",
            f"persistence_location {folder}/",
            "autosave_on_changes true",
            "autosave_interval 1",
        ]
        if password:
            passwords = folder / "passwords"
            _run(program("mosquitto_passwd"), "-b", "-c", passwords, "winprob", password)
            settings.append(f"password_file {passwords}")
        if tls:
            certificate, key = folder / "broker.pem", folder / "broker.key"
            request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=broker"
            names = "-addext", "subjectAltName=IP:127.0.0.1"
            _run(program("openssl"), *request.split(), *names, "-keyout", key, "-out", certificate)
            settings += [f"certfile {certificate}", f"keyfile {key}"]
        (folder / "mosquitto.conf").write_text("\n".join(settings) + "\n")

    def url(self, topic=""):
        user = f"winprob:{quote(self._password, safe='')}@" if self._password else ""
        address = f"{user}127.0.0.1:{self.port}/{topic}"
        return f"mqtts://{address}?cafile={self._folder}/broker.pem" if self._tls else f"mqtt://{address}"

    def start(self):
        command = [program("mosquitto"), "-c", self._folder / "mosquitto.conf"]
        with (self._folder / "mosquitto.log").open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.01)
        raise RuntimeError((self._folder / "mosquitto.log").read_text())

    def kill(self):
        self._process.kill()
        self._process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


def _run(*command):
    subprocess.run(command, check=True, capture_output=True)


@pytest.fixture
def mosquitto(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("mosquitto")) as broker:
        yield broker

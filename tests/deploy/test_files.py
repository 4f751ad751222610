"""The deployment's files, each checked by the program that reads it."""

import json
import re
import stat
import subprocess
from pathlib import Path

import pytest

from tests.deploy.compose import PORTS, checkout, config, variables
from tests.deploy.grafana import DASHBOARDS, FOLDER
from tests.needs import ROOT, program
from winprob_services.bus import limits, mqtt, publish
from winprob_services.cli.supervisor import valkey
from winprob_services.gateway import queries
from winprob_services.gateway.stream import audience, channels
from winprob_services.ingest.polled import feed
from winprob_services.monitor.hub import alerting
from winprob_services.web import limits as http

DEPLOY = ROOT / "deploy"
RULES, CASES = DEPLOY / "prometheus" / "rules.yml", Path(__file__).with_name("rules.yml")
ALERTS = re.findall(r"- alert: (\w+)", RULES.read_text())
SECRETS = re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)


def passes(name, *arguments):
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_promtool_accepts_the_config_and_the_rules():
    # A full check would look for the token's file, which the container writes as it starts.
    passes("promtool", "check", "config", "--syntax-only", DEPLOY / "prometheus" / "prometheus.yml")
    passes("promtool", "check", "rules", "--lint-fatal", RULES)


def test_rules_fire_when_they_should_and_only_then():
    passes("promtool", "test", "rules", CASES)


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_is_tested_both_ways_and_documented(alert):
    silent = re.findall(rf"alertname: {alert}\b(, exp_alerts: \[\])?", CASES.read_text())
    assert set(map(bool, silent)) == {True, False}
    assert f"`{alert}`" in (ROOT / "docs" / "operations.md").read_text()


@pytest.mark.parametrize(
    ("labels", "receiver"),
    [
        ("alertname=ServiceDown service=model", "operators"),
        ("alertname=FeedStalled origin=live", "operators"),
        ("alertname=FeedStalled origin=replay", "nobody"),
        ("alertname=ExtremeSwing origin=live", "analysts"),
        ("alertname=CalibrationDrift pool=real", "analysts"),
        ("alertname=CalibrationDrift pool=simulated", "nobody"),
    ],
)
def test_alertmanager_routes(labels, receiver):
    file = f"--config.file={DEPLOY / 'alertmanager' / 'alertmanager.yml'}"
    assert passes("amtool", "config", "routes", "test", file, *labels.split()).strip() == receiver


def test_compose_accepts_the_file_and_publishes_only_on_loopback(tmp_path):
    result = config(checkout(tmp_path))
    assert (result.returncode, result.stderr) == (0, "")
    services = json.loads(result.stdout)["services"]
    assert services.keys() == {*PORTS, "grafana"}
    for service in services.values():
        assert service["healthcheck"]["test"] and service["restart"] == "unless-stopped"
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        assert all(Path(v["source"]).is_dir() for v in service.get("volumes", ()) if v["type"] == "bind")
    for name in ("ingest", "model", "monitor", "gateway"):
        assert not services[name].keys() & {"ports", "container_name"}, "--scale would fail"
        assert services[name]["environment"]["WINPROB_WRITE_TOKEN"], "0.0.0.0 would be refused"


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_refuses_an_empty_secret(tmp_path, secret):
    result = config(checkout(tmp_path, **{secret: ""}))
    assert result.returncode != 0
    assert f"{secret} is missing a value: run deploy/make-env" in result.stderr


def test_make_env_writes_private_secrets_once(tmp_path):
    made = variables(checkout(tmp_path))
    assert len({made[name] for name in SECRETS if re.fullmatch("[0-9a-f]{48}", made[name])}) == 6
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    again = subprocess.run([tmp_path / "deploy" / "make-env"], capture_output=True, text=True)
    assert again.returncode == 1 and ".env exists" in again.stderr
    assert variables(tmp_path) == made


@pytest.mark.parametrize("name", DASHBOARDS)
def test_panels_fill_the_grid_and_use_the_provisioned_source(name):
    panels, cells = DASHBOARDS[name]["panels"], []
    source = (FOLDER / "provisioning" / "datasources" / "prometheus.yml").read_text()
    for panel in panels:
        x, y, width, height = (panel["gridPos"][key] for key in "xywh")
        cells += [(y + down) * 24 + x + across for down in range(height) for across in range(width)]
        assert panel["type"] == "row" or f"uid: {panel['datasource']['uid']}\n" in source
    assert sorted(cells) == list(range(len(cells))), "a gap or an overlap"
    assert len({panel["id"] for panel in panels}) == len(panels)


def test_the_table_of_limits_is_the_codes():
    page = (ROOT / "docs" / "operations.md").read_text()
    cells = [
        f"{http.MAX_BODY_BYTES // 2**20} MiB, uncompressed, within {http.BODY_S:g} seconds",
        f"{http.MAX_REQUESTS_PER_WINDOW:,} in {http.WINDOW_S:g} seconds",
        f"{http.MAX_OPEN_REQUESTS:,}, or fewer",
        f"{http.IDLE_S:g} idle seconds, or {http.REPLY_S:g} to read",
        f"{queries.MAX_CHOICES} | 400",
        f"{channels.MAX_DELAYS} | 503",
        f"{audience.MAX_UNSENT_BYTES // 2**20} MiB unsent, or behind at {audience.MAX_BEATS_BEHIND} heart",
        f"{alerting.MAX_ANNOUNCEMENTS:,} | The oldest",
        f"{limits.MAX_OPEN_GAMES_PER_SHARD:,} a shard",
        f"{limits.MAX_SOURCES_PER_GAME} |",
        f"{feed.MAX_GAMES:,} in three days",
        f"{mqtt.MAX_WAITING:,} | Dropped",
        f"{limits.MAX_BACKLOG:,} entries a shard",
        f"{publish.MEMORY_SHARE:.0%} of `maxmemory`, which is {valkey.MAX_MEMORY}",
    ]
    assert [cell for cell in cells if f"| {cell}" not in page] == []

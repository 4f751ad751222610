import json
import os
import signal
import socket
import subprocess

import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.ingest.ingesting import as_pushed
from tests.needs import real_data, winprob
from tests.services.games import GAME, made_up, scored
from tests.stack import running, until, valkey_program
from winprob.models import DEFAULT_MODEL

COLUMNS = ["game_id", "play_id", "period", "clock", "home_score", "away_score", "ball", "phase", "p_home"]


@pytest.fixture(autouse=True)
def installed():
    """Or else the first run would say that it installs Valkey."""
    valkey_program()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state) and not state.startswith("Z")


def test_a_real_season_ends_with_the_timelines_and_the_audit_of_score(tmp_path):
    season = real_data("playbyplay_v2/2024-25.parquet"), "--games", real_data("games.csv")
    table, stored = tmp_path / "score.parquet", tmp_path / "export.parquet"
    assert winprob("score", *season, "-o", table).returncode == 0
    expected = pl.read_parquet(table)
    with running(*season, "--speed", "max", data_dir=tmp_path / "data") as run:
        until(lambda: len(run.get("/api/v1/games?limit=100")) == 100)
        os.kill(run.children()["monitor"], signal.SIGKILL)
        run.wait_until_done(240)
        games = run.get("/api/v1/games")
        assert {game["game_id"] for game in games if game["status"] == "final"} == set(expected["game_id"])
        for game in games[::100]:
            own = expected.filter(game_id=game["game_id"])
            timeline = pl.DataFrame(
                run.get(f"/api/v1/games/{game['game_id']}/timeline"), infer_schema_length=None
            )
            assert timeline[COLUMNS].rows() == own[COLUMNS].rows()
            assert (game["max_p_home"], game["max_p_away"]) == (own["p_home"].max(), 1 - own["p_home"].min())
        [standing] = run.get("/api/v1/calibration")
        alerts = run.get("/api/v1/alerts")
        assert winprob("export", "--data-dir", tmp_path / "data", "-o", stored).returncode == 0
    by_game = {"by": "game_id", "maintain_order": True}
    assert pl.read_parquet(stored, columns=expected.columns).sort(**by_game).equals(expected.sort(**by_game))
    audit = json.loads(winprob("audit", table, "--json").stdout)
    assert standing["all_time"] == {name: audit[name] for name in standing["all_time"]}
    assert (standing["all_time"]["verdict"], standing["drifting"]) == ("consistent", False)
    assert {alert["kind"] for alert in alerts} == {
        "swing",
        "stretch",
        "extreme",
        "collapse",
        "peaked_and_lost",
        "upset",
    }
    assert not any(alert["announced"] for alert in alerts)


def test_dead_children_are_restarted_and_none_outlives_a_killed_run(tmp_path):
    game, folder = made_up(1), tmp_path / ("long-" * 25)
    with running(data_dir=folder) as run:
        run.post("/api/v1/plays", as_pushed(game)[:30])
        first = until(lambda: len(children := run.children()) == 5 and children)
        for pid in first.values():
            os.kill(pid, signal.SIGKILL)
        until(lambda: run.post("/api/v1/plays", as_pushed(game)[30:]))
        until(lambda: run.get(f"/api/v1/games/{GAME}")["status"] == "final")
        assert [row["p_home"] for row in run.get(f"/api/v1/games/{GAME}/timeline")] == [
            r.p_home for r in scored(game)
        ]
        assert "model ended with SIGKILL; starting it again" in run.output()

        families = {family.name: family for family in text_string_to_metric_families(run.text("/metrics"))}
        assert [sample.value for sample in families["winprob_service_up"].samples] == [1] * 4
        assert families["winprob_model_messages"].samples[0].labels == {"service": "model"}
        assert families["winprob_open_games"].samples[0].labels == {
            "service": "monitor",
            "league": "nba",
            "status": "scheduled",
        }
        assert len(families["process_cpu_seconds"].samples) == 4

        refused = winprob("run", "--port", 0, "--data-dir", folder)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "another winprob run is using" in refused.stderr

        children = run.children()
        run.process.kill()
        until(lambda: not any(map(is_running, children.values())), 20)
    assert winprob("export", "--data-dir", folder, "-o", tmp_path / "games.csv").returncode == 0
    exported = pl.read_csv(tmp_path / "games.csv")
    assert (len(exported), exported["forecaster"][0], exported["home"][0]) == (
        len(game.plays),
        DEFAULT_MODEL,
        "SAS",
    )


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_everything_cleanly(tmp_path, number):
    with running("sim", "--speed", 100, data_dir=tmp_path) as run:
        games = until(lambda: run.get("/api/v1/games"))
        assert all(game["origin"] == "simulated" for game in games)
        children = run.children()
        run.process.send_signal(number)
        assert run.process.wait(30) == 0
        assert not any(map(is_running, children.values()))
        assert "winprob:" not in run.output()


def test_a_bad_input_gets_one_line_and_the_other_games_still_run(tmp_path):
    (good := tmp_path / "good.json").write_text(json.dumps(as_pushed(made_up(1))))
    (unknown := tmp_path / "notes.txt").write_text("not a game\n")
    options = "--speed", "max", "--port", 0, "--data-dir", tmp_path / "data", "--exit-when-done"
    done = winprob("run", tmp_path / "absent.json", unknown, good, *options)
    assert done.returncode == 1
    absent, notes = sorted(done.stderr.splitlines(), key=lambda line: "notes" in line)
    assert ("absent.json" in absent, "notes.txt" in notes) == (True, True)
    assert "Games: 1 ended, 0 open" in done.stdout
    token = tmp_path / "data" / "write-token"
    assert (token.stat().st_mode & 0o077, token.read_text().strip() in done.stdout) == (0, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "crystal-ball"], "crystal-ball"),
        (["--alert.swing", "0.3"], "swing is 0.3"),
        (["--host", "0.0.0.0"], "needs --write-token"),
        ([], "address already in use"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_starts(tmp_path, options, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = winprob("run", *options, "--port", taken.getsockname()[1], "--data-dir", tmp_path / "data")
    assert refused.returncode != 0
    assert cause in " ".join(refused.stderr.replace("│", " ").split())
    assert not (tmp_path / "data").exists()

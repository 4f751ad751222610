import json
import os
import tomllib

import pytest

from tests.needs import ROOT, winprob


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert winprob("--version").stdout.strip() == project["version"]


@pytest.mark.parametrize(("variable", "games"), [("games.csv", 10_000), ("7", 7)])
def test_simulate_takes_a_count_from_winprob_games_but_not_a_table(variable, games):
    ran = winprob("simulate", "--json", env=os.environ | {"WINPROB_GAMES": variable}, check=True)
    assert json.loads(ran.stdout)["games"] == games

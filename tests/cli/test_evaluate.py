import json

import pytest

from tests.feeds.nba_samples import v2_table
from tests.needs import winprob


@pytest.fixture
def plays(tmp_path):
    v2_table("0022300001", "0022400001", "0022400002").write_csv(tmp_path / "plays.csv")
    return tmp_path / "plays.csv"


def test_two_models_give_a_table_a_chart_and_a_warning(plays, tmp_path):
    result = winprob(
        "evaluate", plays, "--model", "local-logistic", "--model", "brownian", "--html", tmp_path / "a.html"
    )
    assert result.returncode == 0
    assert "the gain of local-logistic over brownian" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("All")
    assert "1 of these games are from seasons that local-logistic was fitted on" in result.stderr
    assert "Gain by game minute" in (tmp_path / "a.html").read_text()


def test_one_model_as_text_and_as_json(plays):
    evaluation = json.loads(winprob("evaluate", plays, "--json").stdout)
    assert (evaluation["games"], evaluation["gain"]) == (3, None)
    assert f"{evaluation['models']['possession']['log_loss']:.4f}" in winprob("evaluate", plays).stdout

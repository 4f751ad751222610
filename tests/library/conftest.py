import pytest

from tests.feeds.nba_samples import GAME, v2_table


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """A working folder that holds one game's plays.csv and its games.csv."""
    monkeypatch.chdir(tmp_path)
    v2_table().write_csv("plays.csv")
    (tmp_path / "games.csv").write_text(f"game_id,date,home_spread\n{GAME},2024-11-12,-7.5\n")
    return tmp_path

import pytest

from tests.system.faults import clean_results, run_with_faults
from tests.system.real_games import real_games


@pytest.mark.parametrize(("cluster", "faults"), [(False, 8), (True, 7)], ids=["single", "cluster"])
async def test_crashes_and_freezes_change_no_result(tmp_path, cluster, faults):
    games = real_games(10)
    faulty, _ = await run_with_faults(tmp_path, games, faults, seed=int(cluster), cluster=cluster)
    clean = await clean_results(games)
    assert clean.alert_ids
    assert faulty == clean

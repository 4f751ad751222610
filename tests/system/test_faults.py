import random

import pytest

from tests.system.faults import clean_results, run_with_faults
from tests.system.nights import nights


@pytest.mark.parametrize(("cluster", "faults"), [(False, 8), (True, 7)], ids=["single", "cluster"])
async def test_crashes_and_freezes_change_no_result(tmp_path, cluster, faults):
    games = nights(2, random.Random(faults))
    faulty, _ = await run_with_faults(tmp_path, games, faults, seed=int(cluster), cluster=cluster)
    clean = await clean_results(games)
    assert clean.alert_ids
    assert {prior for prior, _ in clean.priors.values()} == {"spread", "ratings", "none"}
    assert faulty == clean

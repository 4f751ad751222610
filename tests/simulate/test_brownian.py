import tracemalloc

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri

from winprob.audit import audit
from winprob.errors import InputError
from winprob.simulate.brownian import BrownianProcess
from winprob.simulate.tally import Tally


def tally(games, is_audited=False, **settings):
    result = Tally(is_audited)
    for batch in BrownianProcess(**settings).draw(games, seed=1):
        result.add(batch)
    return result


@pytest.mark.parametrize(("rate", "games", "reference"), [(10, 100_000, 0.0068), (50, 50_000, 0.0084)])
def test_how_often_the_loser_passes_99_percent(rate, games, reference):
    (peak,) = [peak for peak in tally(games, rate=rate).figures()["losers_peaks"] if peak["above"] == 0.99]
    assert peak["share"] == pytest.approx(reference, abs=3 * peak["standard_error"])
    assert peak["law"] == pytest.approx(1 / 99)


def test_the_forecast_is_uniform_at_half_time_and_its_probit_is_normal():
    batches = list(BrownianProcess(rate=1 / 12).draw(500_000, seed=1))
    p = np.vstack([batch.paths.p.reshape(-1, 5) for batch in batches])
    assert stats.kstest(p[:, 2], "uniform").pvalue > 0.01
    assert ndtri(p[:, 1:4]).var(axis=0) == pytest.approx([12 / 36, 1, 36 / 12], rel=0.01)
    half_times = audit(batches[0].paths.take(np.arange(2000)))["quarter_ends"]["Q2"]
    assert half_times == np.histogram(p[:2000, 2], 20, (0, 1))[0].tolist()


def test_the_table_follows_the_formula_with_a_spread_and_a_wrong_sigma():
    (batch,) = BrownianProcess(sigma=1.5, home_spread=-6, rate=0.5, forecaster_sigma=2.5).draw(3000, seed=1)
    table = batch.table()
    period, clock, margin, p = (table[name].to_numpy() for name in ("period", "clock", "margin", "p_home"))
    left = (4 - period) * 12 + clock / 60
    live = left > 0
    assert p[live] == pytest.approx(ndtr((margin + left / 8)[live] / (2.5 * left[live] ** 0.5)), abs=1e-4)
    assert set(margin[left == 48]) == {0}
    assert (margin[~live].mean(), margin[~live].std()) == pytest.approx((6, 1.5 * 48**0.5), abs=0.5)
    assert (
        p[~live].tolist()
        == table["home_won"].filter(~live).to_list()
        == (batch.margins()[:, -1] > 0).tolist()
    )


def test_peaks_are_those_of_the_paths():
    (batch,) = BrownianProcess(home_spread=4).draw(100, seed=1)
    loser = abs(batch.paths.p.reshape(100, -1) - batch.home_won[:, None])
    assert batch.peaks()[0] == pytest.approx(loser.max(axis=1))


def test_a_seed_fixes_the_games_however_many_are_drawn():
    few, many, other = (next(BrownianProcess().draw(*run)).expected for run in [(3, 7), (900, 7), (3, 8)])
    assert (few == many[:3]).all()
    assert (few != other).any()


def test_memory_is_flat_in_the_number_of_games():
    peaks = []
    for games in (500, 5000):
        tracemalloc.start()
        assert tally(games, is_audited=True).total.series == games
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize(
    "settings", [{"sigma": 0}, {"forecaster_sigma": float("nan")}, {"home_spread": 99}, {"rate": 1e9}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        BrownianProcess(**settings)

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from tests.audit.made import brownian
from winprob.audit import Paths, Standard, audit, compare, figures, peak_law, summarize_each
from winprob.audit.bets import place_bets, rounding_steps
from winprob.audit.measuring import summarize_all
from winprob.errors import InputError


@pytest.fixture(scope="module")
def true():
    return brownian(1500, seed=1, rate=2)


def distorted(paths, change):
    return replace(paths, p=change(paths.p))


def test_a_martingale_passes_every_check(true):
    result = audit(true)
    assert (result["verdict"], result["fault"], result["departure_bits"]) == ("consistent", None, 0)
    assert result["movement_interval"][0] < 1 < result["movement_interval"][1]
    assert result["peak_ks"] < result["peak_ks_limit"]
    assert len(result["selections"]) == 7
    for group in result["selections"]:
        assert group["observed"] == pytest.approx(group["forecast"], abs=0.03)


@pytest.mark.parametrize(
    ("change", "fault", "words"),
    [
        (lambda p: expit(1.5 * logit(p)), "too bold", "more than it should"),
        (lambda p: expit(0.55 * logit(p)), "too timid", "less than it should"),
        (lambda p: expit(logit(p) + 1), "too high", "less often than it says"),
        (lambda p: expit(logit(p) - 1), "too low", "more often than it says"),
        (lambda p: expit(logit(p) + np.random.default_rng(0).normal(0, 0.2, len(p))), "too bold", "reverse"),
        (np.round, "too certain", "0% or 100%"),
    ],
)
def test_each_fault_is_named(true, change, fault, words):
    result = audit(distorted(true, change))
    assert (result["verdict"], result["fault"]) == ("inconsistent", fault)
    assert words in result["sentence"]


def test_a_forecast_that_lags_is_too_timid(true):
    games = true.p.reshape(len(true), -1)
    lagging = (games[:, 2:-1] + games[:, 1:-2] + games[:, :-3]) / 3
    assert "its moves tend to continue" in audit(Paths.of(lagging, true.outcome))["sentence"]


def test_evidence_without_size_passes():
    slightly_bold = brownian(3000, rate=2, forecaster_sigma=1.75)
    result = audit(slightly_bold)
    assert result["evidence_bits"] > result["evidence_needed_bits"]
    assert result["verdict"] == "consistent"
    assert "somewhat too bold" in result["sentence"]
    assert audit(slightly_bold, Standard(min_bits=0.001))["verdict"] == "inconsistent"


@pytest.mark.parametrize("places", [None, 2])
@pytest.mark.parametrize("is_finished", [True, False])
def test_no_bet_expects_a_profit_over_every_path_of_a_martingale(places, is_finished):
    signs = np.array(list(itertools.product([-1, 1], repeat=10)))
    p = np.full((len(signs), 11), 0.71234)
    for step in range(10):
        p[:, step + 1] = p[:, step] + signs[:, step] * 0.55 * p[:, step] * (1 - p[:, step])
    shown = p if places is None else p.round(places)
    wealth = [
        2 ** place_bets(Paths.of(shown, [outcome if is_finished else None] * len(p)))[0] for outcome in (1, 0)
    ]
    expected = (p[:, -1:] * wealth[0] + (1 - p[:, -1:]) * wealth[1]).mean(axis=0)
    assert expected.max() <= 1 + 1e-6
    assert expected.min() > (0.99 if places is None else 0.85)  # The allowance for rounding is all it loses.


def test_the_rounding_step_is_found_series_by_series():
    series = [[0.5, 0.57, 0.999], [0.5, 0.575], [0.5, 0.571], [0.5, 0.5712345], np.float32([0.57, 0.31])]
    assert rounding_steps(Paths.of(series)).tolist() == [0.01, 0.005, 0.001, 0.0001, 0.01]


def test_flicker_across_a_rounding_boundary_wins_nothing():
    assert audit(Paths.of([[0.50, 0.49] * 5000]))["departure_bits"] == 0


@pytest.mark.parametrize("step", [0.01, 0.02, 0.05, 0.1])
def test_a_coarsely_rounded_martingale_passes(step):
    assert audit(distorted(brownian(400, seed=3), lambda p: (p / step).round() * step))["departure_bits"] == 0


def test_a_long_series_is_bet_on_like_a_short_one(monkeypatch):
    paths = brownian(5)
    at_once = place_bets(paths)[0]
    monkeypatch.setattr("winprob.audit.bets.LONG_ROWS", 0)
    assert (place_bets(paths)[0] == at_once).all()


def test_one_wild_series_is_rejected_without_its_outcome():
    assert audit(Paths.of([[0.3, 0.7] * 30]))["verdict"] == "inconsistent"


def test_an_unfinished_series_moves_as_much_as_it_resolves(true):
    result = audit(Paths.of(true.p.reshape(len(true), -1)[:, :60]))
    assert result["movement_ratio"] == pytest.approx(1, abs=0.06)
    assert (result["verdict"], result["finished"], result["brier"]) == ("too little data", 0, None)


def test_one_series_is_shown_with_the_range_that_martingales_span():
    results = [figures(summary) for summary in summarize_each(brownian(1500, seed=2))]
    low, high = np.quantile([result["movement_ratio"] for result in results], [0.05, 0.95])
    assert (low, high) == (pytest.approx(0.2, abs=0.05), pytest.approx(2.7, abs=0.3))
    assert "0.2 to 2.7" in results[0]["sentence"]


def test_intervals_count_games_so_repeating_rows_changes_none(true):
    games = true.p.reshape(len(true), -1)[:200, :-1].clip(0.001, 0.999)
    once, tenfold = (audit(Paths.of(games.repeat(times, axis=1), true.outcome[:200])) for times in (1, 10))
    for name in ("brier_interval", "movement_interval", "evidence_bits"):
        assert tenfold[name] == pytest.approx(once[name])
    intervals = [[cell["interval"] for cell in one["calibration"]["all"]["bins"]] for one in (once, tenfold)]
    np.testing.assert_allclose(*intervals)


def test_intervals_cover_the_truth_about_19_times_in_20():
    bins, movement, brier = [], [], []
    for seed in range(150):
        result = figures(summarize_all(brownian(200, seed, rate=1))[0])
        cells = result["calibration"]["all"]["bins"]
        bins += [cell["interval"][0] <= cell["forecast"] <= cell["interval"][1] for cell in cells]
        movement.append(result["movement_interval"][0] <= 1 <= result["movement_interval"][1])
        truth = np.mean(np.arccos(np.arange(48) / 48)) / (2 * np.pi)  # E p(1 − p), over the minutes.
        brier.append(result["brier_interval"][0] <= truth <= result["brier_interval"][1])
    assert all(0.9 <= np.mean(covered) <= 0.99 for covered in (bins, movement, brier))


def test_the_score_splits_by_the_same_isotonic_fit_as_scipys(true):
    paths = distorted(true, lambda p: expit(1.5 * logit(p)).round(3).clip(0.001, 0.999))
    result = audit(paths)
    _, place, rows = np.unique(paths.p, return_inverse=True, return_counts=True)
    won = paths.outcome[paths.owner]
    fitted = isotonic_regression(np.bincount(place, won) / rows, weights=rows).x[place]
    split = result["brier_split"]
    assert split["miscalibration"] == pytest.approx(np.mean((paths.p - won) ** 2 - (fitted - won) ** 2))
    assert split["uncertainty"] == pytest.approx(won.var())
    for score in ("brier", "log_loss"):
        miscalibration, resolution, uncertainty = result[f"{score}_split"].values()
        assert miscalibration - resolution + uncertainty == pytest.approx(result[score])


def test_the_law_of_the_losers_peak():
    assert 1 - peak_law(0.99) == pytest.approx(1 / 99)
    assert peak_law([0.1, 0.4, 0.8, 1], 0.8) == pytest.approx([0, 0.5, 0.75, 1])


def test_a_comparison_finds_the_better_forecaster_either_way_round(true):
    bold = distorted(true, lambda p: expit(1.8 * logit(p)))
    result = compare(bold, true)
    assert (result["better"], compare(true, bold)["better"]) == ("second", "first")
    assert result["bits_from_first"] > 50 > 7.6 > result["bits_from_second"]


def test_a_comparison_uses_only_the_times_that_both_have(true):
    result = compare(true, true.every(360))
    assert (result["brier_gap"], result["better"], result["moments"]) == (0, None, 9 * len(true))
    with pytest.raises(InputError, match="same outcomes"):
        compare(true, replace(true, outcome=1 - true.outcome))

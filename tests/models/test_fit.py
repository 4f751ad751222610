"""Fitting the possession model on games from a known process."""

import msgspec
import numpy as np
import pytest

from tests.needs import winprob
from winprob.errors import InputError
from winprob.game.details import Details, Game
from winprob.game.leagues import NBA
from winprob.game.plays import Play
from winprob.models import load_model
from winprob.models.history import TrainingGames, season_of
from winprob.models.possession.chances import observe_chances
from winprob.models.possession.fit import allow_for_comebacks, fit_process
from winprob.models.possession.process import Ending
from winprob.models.possession.steps import steps_of
from winprob.models.possession.table import knot_seconds_left
from winprob.simulate.possession import simulate_games

TRUTH = load_model("possession").process
KNOT_LEFT_S = knot_seconds_left(NBA)


@pytest.fixture(scope="module")
def drawn():
    return TrainingGames.of(simulate_games(300, seed=11))


def refit(games, seed=0):
    return fit_process(games, np.random.default_rng(seed), lambda step: None)


def test_chances_are_read_as_they_were_drawn(drawn):
    seen = observe_chances(steps_of(drawn), TRUTH.rates, np.random.default_rng(0))
    expected = TRUTH.endings(seen.at).sum(axis=0)
    assert np.all(np.abs(np.bincount(seen.ending) - expected) < 4 * np.sqrt(expected))
    timed = seen.ending != Ending.HORN
    durations = TRUTH.durations(seen.at.take(timed), seen.ending[timed])
    assert seen.seconds[timed].mean() == pytest.approx(durations.mean(axis=0) @ np.arange(30), abs=0.1)


def test_a_fit_recovers_the_process(drawn):
    found, at = refit(drawn), observe_chances(steps_of(drawn), TRUTH.rates, np.random.default_rng(0)).at
    assert found.rates.free_throw == pytest.approx(TRUTH.rates.free_throw, abs=0.015)
    assert found.rates.offensive_rebound == pytest.approx(TRUTH.rates.offensive_rebound, abs=0.012)
    assert np.abs(found.endings(at) - TRUTH.endings(at)).mean() < 0.01
    assert np.corrcoef(found.lean(at), TRUTH.lean(at))[0, 1] > 0.6


def test_a_fit_is_seeded(drawn):
    few = drawn[drawn.game < 10]
    assert refit(few).drift.tolist() == refit(few).drift.tolist() != refit(few, seed=1).drift.tolist()


def test_comebacks_draw_in_only_the_near_certainties_of_mid_game():
    z = np.arange(-70, 71) / 10
    drawn_in = allow_for_comebacks(np.tile(z, (len(KNOT_LEFT_S), 1)), KNOT_LEFT_S / 2880)
    assert np.diff(drawn_in).min() > 0
    assert drawn_in == pytest.approx(-drawn_in[:, ::-1])
    assert np.all(drawn_in[np.isin(KNOT_LEFT_S, (0, 2880))] == z)
    half_time = drawn_in[KNOT_LEFT_S == 1440][0]
    assert np.interp([0.3, 2.0], z, half_time) == pytest.approx([0.3, 1.938], abs=0.001)


def test_games_with_nothing_to_learn_from_are_refused():
    reading = Play("1", 4, 10, home_score=90, away_score=80)
    with pytest.raises(InputError, match="no finished game"):
        TrainingGames.of([Game(Details("1"), [reading])])
    end = msgspec.structs.replace(reading, play_id="2", clock=0, kind="game_end")
    with pytest.raises(InputError, match="no shots"):
        refit(TrainingGames.of([Game(Details("1"), [reading, end])]))


@pytest.mark.parametrize(
    ("game_id", "date", "season"),
    [
        ("0041900406", "2020-10-11", 2019),
        ("x", "2024-04-01", 2023),
        ("x", "2024-10-30", 2024),
        ("x", None, 0),
    ],
)
def test_seasons(game_id, date, season):
    assert season_of(msgspec.convert({"game_id": game_id, "date": date}, Details)) == season


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "brownian", "-o", "model"], "cannot fit 'brownian'"),
        (["--seed", "-1", "-o", "model"], "--seed must be"),
        (["-o", "nowhere/model"], "cannot write"),
        (["-o", "model"], "cannot read plays.csv"),
    ],
)
def test_a_bad_command_is_refused_at_once(tmp_path, options, message):
    result = winprob("fit", "plays.csv", *options, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())

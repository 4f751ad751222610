"""Simulated play-by-play: well formed, followed exactly by the state machine, and like real games."""

import msgspec
import numpy as np
import pytest

from tests.models import measures
from tests.needs import real_data
from winprob.errors import InputError
from winprob.game.details import Details
from winprob.game.machine import replay
from winprob.game.plays import Play
from winprob.game.state import FINAL, FREE_THROWS, LIVE, REBOUND, SIGNS
from winprob.game.teams import teams_of
from winprob.models import forecast, load_model
from winprob.models.history import TrainingGames
from winprob.models.possession.movement import MOVEMENT_PER_DISCOUNT
from winprob.models.registry import shipped_header
from winprob.simulate.possession import simulate_games


@pytest.fixture(scope="module")
def drawn():
    return TrainingGames.of(simulate_games(1200, seed=7))


def test_a_seed_gives_the_same_games_however_many_are_asked_for():
    assert list(simulate_games(2, seed=1)) == list(simulate_games(5, seed=1))[:2]
    assert next(simulate_games(1, seed=1)).plays != next(simulate_games(1, seed=2)).plays
    assert list(simulate_games(0, seed=1)) == []


def test_a_slate_uses_each_team_once_and_says_that_it_is_simulated():
    details = [game.details for game in simulate_games(30, seed=3)]
    for slate in (details[:15], details[15:]):
        assert {team for game in slate for team in (game.home, game.away)} == {
            team.tricode for team in teams_of("nba")
        }
    assert [game.game_id for game in details] == [f"sim-3-{n}" for n in range(1, 31)]
    assert all(game.origin == "simulated" and game.home_spread is not None for game in details)


def test_a_model_with_no_process_is_refused():
    with pytest.raises(InputError, match="brownian has no process"):
        next(simulate_games(1, 0, load_model("brownian")))


def test_the_state_machine_follows_every_play():
    for details, plays in simulate_games(60, seed=5):
        assert msgspec.json.decode(msgspec.json.encode((details, plays)), type=tuple[Details, list[Play]])
        states = replay([msgspec.structs.replace(play, home_score=None, away_score=None) for play in plays])
        for before, play, after in zip(states, plays[1:], states[1:], strict=False):
            assert (after.home_score, after.away_score) == (play.home_score, play.away_score)
            if play.kind in ("shot", "turnover"):
                assert (before.phase, before.ball) == (LIVE, SIGNS[play.team])
            assert (play.kind == "rebound") == (before.phase == REBOUND)
            assert (play.kind == "free_throw") == (before.phase == FREE_THROWS)
        assert [state.phase == FINAL for state in states[-3:]] == [False, True, True]
        times = [play.time for play in plays]
        assert times == sorted(times)
        assert 100 < times[-1] / 60 < 180


def test_the_model_is_a_martingale_on_its_own_games(drawn):
    p, _, leverage = forecast(load_model("possession"), drawn.states)
    audit = measures.audit(drawn, p, slice(None))
    assert audit["verdict"] == "consistent"
    # The table weighs leads for real games, which vary more than these.
    expected = 1 - MOVEMENT_PER_DISCOUNT * shipped_header("possession", "nba").lead_discount
    assert audit["movement_interval"][0] < expected < audit["movement_interval"][1]
    assert np.mean(leverage) == pytest.approx(1, abs=0.1)


def test_the_games_are_like_real_ones(drawn):
    ours, real = measures.style(drawn), measures.style(measures.history(real_data(), (2023,)))
    assert ours.pop("overtime, %") == pytest.approx(real.pop("overtime, %"), abs=2)
    for name in ("possessions a side in regulation", "total points"):
        assert ours[name] == pytest.approx(real[name], rel=0.02)
    assert ours == pytest.approx(real, rel=0.2)

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.game.scripts import any_plays, any_plays_of, small_game, swapped
from winprob.game.details import Details, Game
from winprob.game.leagues import LEAGUES
from winprob.game.machine import replay
from winprob.game.plays import MAX_SCORE
from winprob.game.state import BREAK, FINAL, FREE_THROWS, LIVE, REBOUND
from winprob.models import MODEL_NAMES, load_model
from winprob.timeline import timelines

games = any_plays | st.integers(0, 1000).map(small_game)
spreads = st.integers(-50, 50).map(lambda halves: halves / 2)


def probabilities(model, plays, spread):
    [(_, rows)] = timelines(load_model(model), [Game(Details("g", home_spread=spread), plays)])
    return [row.p_home for row in rows]


@settings(max_examples=400)
@given(st.sampled_from(list(LEAGUES.values())), st.data())
def test_no_plays_lead_to_an_impossible_state(rules, data):
    for state in replay(data.draw(any_plays_of(rules)), None, rules):
        assert not state.one_and_one or state.free_throws == 2
        assert 0 <= state.clock <= rules.period_length(state.period)
        assert 0 <= min(state[2:4]) <= max(state[2:4]) <= MAX_SCORE
        assert (state.phase == FREE_THROWS) == (state.free_throws > 0)
        assert (state.phase in (FREE_THROWS, REBOUND)) == (state.shooter != 0)
        assert state.phase in (LIVE, FREE_THROWS) or not state.ball
        assert {state.free_throws, state.home_technicals, state.away_technicals} <= {0, 1, 2, 3}
        assert {state.home_fouls_to_give, state.away_fouls_to_give} <= {*range(rules.fouls_to_give + 1)}
        assert state.phase < BREAK or state.clock == 0
        assert state.phase != FINAL or state.home_score != state.away_score


@pytest.mark.parametrize("model", MODEL_NAMES)
@given(plays=games, spread=spreads, cut=st.floats(0, 1))
def test_cutting_a_game_short_changes_no_earlier_probability(model, plays, spread, cut):
    kept = int(cut * len(plays))
    short, whole = probabilities(model, plays[:kept], spread), probabilities(model, plays, spread)
    # The one exception is a final that a later play undoes, which the next test covers.
    assert [p for p in short if p not in (0, 1)] == [
        later for p, later in zip(short, whole, strict=False) if p not in (0, 1)
    ]


@pytest.mark.parametrize("model", MODEL_NAMES)
@given(plays=games, spread=spreads)
def test_swapping_the_sides_gives_the_complement_and_only_a_final_is_certain(model, plays, spread):
    home = probabilities(model, plays, spread)
    away = probabilities(model, list(map(swapped, plays)), -spread)
    assert home == pytest.approx([1 - p for p in away], abs=1e-9)
    winners = [
        state.home_score > state.away_score if state.phase == FINAL else None for state in replay(plays)
    ]
    stands = [won is not None and set(winners[k:]) == {won} for k, won in enumerate(winners)]
    assert [p in (0, 1) for p in home] == stands

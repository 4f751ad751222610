"""A what-if is a promise: its number is the one that follows if the outcome comes at the same clock."""

from collections import Counter
from itertools import product

import pytest
from msgspec.structs import replace

from tests.models.league_games import LEAGUES, read_league
from tests.needs import real_data
from tests.system.real_games import real_games
from winprob.game.details import Details
from winprob.game.leagues import NBA, rules_of
from winprob.game.machine import states_of
from winprob.game.plays import NO_EFFECT, Play
from winprob.game.state import AWAY, BREAK, FINAL, FREE_THROWS, HOME, LIVE, REBOUND, UNKNOWN, State
from winprob.models import load_model
from winprob.timeline import Stretch, score_stretches
from winprob.what_if import next_states

# The plays of each outcome, as (kind, whether its own team acts, points).
MADE, MISSED = ("free_throw", True, 1), ("free_throw", True, 0)
PLAYS_OF = {
    "makes a three": [("shot", True, 3)],
    "makes a two": [("shot", True, 2)],
    "is stopped": [("shot", True, 0), ("rebound", False, 0)],
    "gets the rebound": [("rebound", True, 0)],
    "loses the rebound": [("rebound", False, 0)],
    "makes the free throw": [MADE],
    "misses the free throw": [MISSED],
    "makes both": [MADE, MADE],
    "makes one": [MADE, MISSED],
    "misses both": [MISSED, MISSED],
    "misses the first": [MISSED],
    "makes all three": [MADE] * 3,
    "misses all three": [MISSED] * 3,
}


def what_if(state, league="nba", **options):
    upcoming = next_states(state, rules_of(league), **options)
    stretch = Stretch(Details("g", league=league, home_spread=0), [], [state], next_states=upcoming)
    [scored] = score_stretches(load_model(league=league), [stretch])
    return {one.outcome: one.p_home for one in scored.what_if}


def coming(outcome, plays, state):
    """The real plays that follow, brought back to the state's clock, if they are this outcome."""
    expected, found = list(PLAYS_OF.get(outcome.outcome, ())), []
    for play in plays:
        if not expected or play.period != state.period or play.kind == "timeout":
            break
        is_bookkeeping = play.kind == "rebound" and found and expected[0][0] == "free_throw"
        if play.kind not in NO_EFFECT and not is_bookkeeping:
            if (play.kind, play.team == outcome.team, play.points) != expected.pop(0) or not play.team:
                return []
            found.append(replace(play, clock=state.clock))
    return [] if expected else found


@pytest.mark.parametrize("league", ["nba", *LEAGUES])
def test_on_real_games_the_promised_number_is_the_one_that_follows(league):
    games = real_games(12) if league == "nba" else read_league(real_data(), league, every=40)[:12]
    promises, outcomes, rules = [], [], rules_of(league)
    for details, plays in games:
        for played, state in enumerate(states_of(plays, None, rules)):
            for one in next_states(state, rules):
                if real := coming(one, plays[played : played + 12], state):
                    promises.append(Stretch(details, [], [state], next_states=[one]))
                    outcomes.append(Stretch(details, real, states_of(real, state, rules)))
    model, seen, broken = load_model(league=league), Counter(), Counter()
    promised, followed = score_stretches(model, promises), score_stretches(model, outcomes)
    for promise, outcome in zip(promised, followed, strict=True):
        [one] = promise.what_if
        seen[one.outcome] += 1
        broken[one.outcome] += one.p_home != outcome.rows[-1].p_home
    assert all(seen[name] > 10 for name in ("makes a three", "is stopped", "gets the rebound", "makes both"))
    # A feed sometimes corrects the score, or the number of free throws, with the very play.
    assert broken.total() < 0.003 * seen.total()


def test_free_throws_are_worth_more_made_than_missed():
    fouled = State(4, 5, 99, 100, FREE_THROWS, ball=HOME, shooter=HOME, free_throws=2)
    chances = what_if(fouled)
    assert list(chances) == ["makes both", "misses both"]
    assert chances["makes both"] > 0.6 > 0.2 > chances["misses both"]


def test_a_one_and_one_ends_with_its_first_miss():
    fouled = State(2, 30, 60, 61, FREE_THROWS, ball=AWAY, shooter=AWAY, free_throws=2, one_and_one=True)
    chances = what_if(fouled, "ncaa-men")
    assert list(chances) == ["makes both", "makes one", "misses the first"]
    assert sorted(chances.values()) == list(chances.values())


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (State(), ["wins the jump ball", "loses the jump ball"]),
        (State(3, 200, phase=LIVE, ball=AWAY), ["makes a three", "makes a two", "is stopped"]),
        (State(3, 200, phase=REBOUND, shooter=AWAY), ["gets the rebound", "loses the rebound"]),
        (
            State(3, 200, phase=LIVE, ball=HOME, away_technicals=1),
            ["makes the free throw", "misses the free throw"],
        ),
        (State(2, 0, phase=BREAK, tip_winner=HOME), ["makes a three", "makes a two", "is stopped"]),
        (State(4, 0, 90, 90, BREAK), ["wins the jump ball", "loses the jump ball"]),
        (State(4, 0.2, 90, 91, LIVE, HOME, exact_clock=True), ["tips it in", "is stopped"]),
        (State(4, 0, 90, 91, LIVE, HOME), []),
        (State(4, 0, 90, 91, FINAL), []),
    ],
)
def test_the_next_event(state, expected):
    assert list(what_if(state)) == expected


def test_a_free_throw_after_the_horn_can_end_the_game():
    foul = Play("1", 4, 0.0, "foul", "away", foul="shooting", attempts=1, home_score=90, away_score=90)
    state = states_of([foul, Play("2", 4, 0.0, "period_end")], State(4, 3, phase=LIVE), NBA)[-1]
    chances = what_if(state)
    assert chances["makes the free throw"] == 1
    assert chances["misses the free throw"] == pytest.approx(0.5, abs=0.05)


def test_a_board_that_does_not_show_the_ball_has_baskets_for_both_sides():
    chances = what_if(State(4, 60, 70, 70, LIVE), "fiba", from_scoreboard=True)
    assert sorted(chances, key=chances.get) == [
        "away makes a three",
        "away makes a two",
        "home makes a two",
        "home makes a three",
    ]


@pytest.mark.parametrize("league", LEAGUES)
def test_a_last_second_three_is_never_worth_less_than_a_two(league):
    period = rules_of(league).periods
    for clock, behind, timeouts in product((1, 2), range(4), (UNKNOWN, 0, 1)):
        state = State(period, clock, 0, behind, LIVE, HOME, home_timeouts=timeouts, away_timeouts=timeouts)
        chances = what_if(state._replace(home_fouls_to_give=0, away_fouls_to_give=0, away_fouls=10), league)
        assert chances["makes a three"] >= chances["makes a two"] > chances["is stopped"]

"""Late situations, each with the answer that the rules force or a bound that any coach would accept."""

import pytest
from msgspec.structs import replace

import winprob
from tests.game.scripts import foul, free_throw, made, play, reading
from winprob.game.details import Details, Game
from winprob.game.leagues import LEAGUES, NBA
from winprob.game.machine import replay, states_of
from winprob.game.plays import Player
from winprob.game.rated import Rated, id_key
from winprob.game.state import AFTER_TWO, SIDE_OUT, UNKNOWN
from winprob.models import MODEL_NAMES, load_model
from winprob.timeline import Stretch, score_stretches, timelines

LOST, EVEN, WON = (0, 2e-6), (0.4999, 0.5001), (1 - 2e-6, 1)
NONE_LEFT, ONE_LEFT = {"home_timeouts": 0, "away_timeouts": 0}, {"home_timeouts": 1, "away_timeouts": 0}
ONE, TWO, THREE = ({"free_throws": count} for count in (1, 2, 3))
NO_FOULS_TO_GIVE = {"home_fouls": 10, "away_fouls": 10}

# The league, the clock, the home side's lead, anything else, and the bounds. Home has the ball.
SITUATIONS = [
    # With no time left nothing counts.
    ("nba", 0, -1, {}, LOST),
    ("nba", 0, 1, {"ball": "away"}, WON),
    ("nba", 0, 0, {}, EVEN),
    ("nba", 0, -1, {"phase": "rebound"}, LOST),
    ("nba", 0, -2, ONE_LEFT, LOST),
    ("wnba", 0, -1, {}, LOST),
    ("ncaa-men", 0, -2, {}, LOST),
    ("ncaa-men", 0, 0, {}, EVEN),
    ("ncaa-women", 0, 1, {"ball": "away"}, WON),
    ("fiba", 0, -1, {"period": 5}, LOST),
    # But free throws are still shot.
    ("nba", 0, -2, ONE, LOST),
    ("nba", 0, -3, TWO, LOST),
    ("nba", 0, -1, ONE | {"free_throw_rate": 0.8}, (0.3999, 0.4001)),
    ("nba", 0, -1, TWO | {"free_throw_rate": 0.8}, (0.7999, 0.8001)),
    ("nba", 0, -2, TWO | {"free_throw_rate": 0.5}, (0.1249, 0.1251)),
    ("nba", 0, 0, TWO | {"free_throw_rate": 0.9}, (0.9949, 0.9951)),
    ("nba", 0, 1, ONE, WON),
    ("wnba", 0, -3, THREE | {"free_throw_rate": 0.8}, (0.2559, 0.2561)),
    ("ncaa-men", 0, -1, {"one_and_one": True, "free_throw_rate": 0.7}, (0.5949, 0.5951)),
    ("ncaa-men", 0, -2, {"one_and_one": True, "free_throw_rate": 0.7}, (0.2449, 0.2451)),
    ("ncaa-women", 0, 0, ONE | {"free_throw_rate": 0.6}, (0.7999, 0.8001)),
    ("fiba", 0, -1, {"home_technicals": 1}, (0.33, 0.43)),
    # Under 0.3 seconds only a tip counts.
    ("nba", 0.1, -3, {}, LOST),
    ("nba", 0.2, -3, ONE_LEFT, LOST),
    ("nba", 0.2, -1, ONE_LEFT, (0.01, 0.06)),
    ("nba", 0.2, -1, NONE_LEFT, (0, 0.005)),
    ("nba", 0.1, -2, ONE_LEFT, (0.005, 0.03)),
    ("nba", 0.2, 0, ONE_LEFT, (0.5, 0.53)),
    ("wnba", 0.2, 3, {"ball": "away"}, WON),
    ("ncaa-men", 0.2, -3, {}, LOST),
    ("ncaa-men", 0.2, -1, ONE_LEFT, (0, 0.005)),
    ("ncaa-women", 0.1, -2, ONE_LEFT, (0.005, 0.03)),
    ("fiba", 0.2, -3, {}, LOST),
    # From 0.3 there is time to shoot, and a timeout brings the basket within reach.
    ("nba", 0.4, -3, ONE_LEFT, (0.003, 0.05)),
    ("nba", 0.8, -1, ONE_LEFT, (0.05, 0.25)),
    ("nba", 1.2, -1, NONE_LEFT, (0.005, 0.1)),
    ("nba", 3, -1, ONE_LEFT, (0.2, 0.4)),
    ("nba", 3, -2, ONE_LEFT, (0.13, 0.3)),
    ("nba", 3, -3, ONE_LEFT, (0.03, 0.12)),
    ("nba", 1, -4, {}, (0, 0.004)),
    ("wnba", 3, -1, ONE_LEFT, (0.15, 0.4)),
    ("wnba", 1.2, -2, NONE_LEFT, (0.003, 0.08)),
    ("ncaa-men", 1.2, -1, ONE_LEFT, (0.02, 0.15)),
    ("ncaa-men", 6, -1, {}, (0.2, 0.42)),
    ("ncaa-women", 3, -2, ONE_LEFT, (0.08, 0.28)),
    ("fiba", 3, -1, ONE_LEFT, (0.18, 0.4)),
    # The last free throw is missed on purpose.
    ("nba", 2, -2, ONE, (0.02, 0.12)),
    ("nba", 2, -3, TWO, (0.015, 0.1)),
    ("ncaa-men", 2, -2, ONE, (0.01, 0.12)),
    ("fiba", 1.5, -4, ONE, (0, 0.005)),
    # The last shot, and protecting a lead.
    ("nba", 15, 0, {}, (0.6, 0.72)),
    ("wnba", 15, 0, {}, (0.58, 0.72)),
    ("ncaa-men", 20, 0, {}, (0.58, 0.72)),
    ("ncaa-women", 20, 0, {}, (0.56, 0.72)),
    ("fiba", 15, 0, {}, (0.58, 0.72)),
    ("nba", 10, 3, TWO, (0.96, 0.998)),
    ("nba", 5, 4, {}, (0.99, 1)),
    ("ncaa-men", 10, 1, {"one_and_one": True}, (0.72, 0.87)),
    ("ncaa-women", 30, 10, {}, (0.998, 1)),
    ("fiba", 60, -15, {}, (0, 0.001)),
]


def chance(league, clock, margin, model="possession", **more):
    fields = {"period": LEAGUES[league].periods, "ball": "home", "home_spread": 0} | NO_FOULS_TO_GIVE | more
    return winprob.calculate(
        load_model(model, league), winprob.situation(clock=clock, margin=margin, **fields)
    ).p_home


@pytest.mark.parametrize(("league", "clock", "margin", "more", "bounds"), SITUATIONS)
def test_a_late_situation(league, clock, margin, more, bounds):
    assert bounds[0] <= chance(league, clock, margin, **more) <= bounds[1]


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_every_model_knows_when_time_has_run_out(model):
    assert [chance("nba", *late, model) for late in ((0, -1), (0.1, -3))] == [pytest.approx(1e-6)] * 2


@pytest.mark.parametrize("league", LEAGUES)
def test_a_timeout_helps_only_where_it_advances_the_ball(league):
    gain = chance(league, 2, -1, **ONE_LEFT) - chance(league, 2, -1, **NONE_LEFT)
    assert gain > 0.03 if LEAGUES[league].advance_s else gain == 0


@pytest.mark.parametrize("league", LEAGUES)
def test_another_point_never_hurts_in_the_last_seconds(league):
    for clock in 0, 0.2, 0.3, 2.5, 5, 20, 59.9:
        for more in {}, NONE_LEFT, ONE_LEFT, ONE | ONE_LEFT, TWO:
            chances = [chance(league, clock, margin, **more) for margin in range(-6, 5)]
            assert chances == pytest.approx(sorted(chances), abs=1e-9)


def timeout(team, clock, period=4, **fields):
    return play("timeout", team, clock, period, **fields)


def test_timeouts_are_counted_from_the_first_that_is_logged():
    plays = [made("home", clock=500), timeout(None, 490, 1), timeout("away", 400, 1), made("home", period=4)]
    plays += [timeout("home", 300), timeout("away", 100), timeout("away", 90, challenge=True)]
    plays += [made("away", period=5, clock=200), reading(4, 2, period=5, clock=100)]
    assert [state.timeouts for state in replay(plays)] == [
        (UNKNOWN, UNKNOWN),
        *((7, 7), (7, 6), (7, 6)),
        *((3, 4), (2, 1), (2, 1)),
        *((2, 2), (UNKNOWN, UNKNOWN)),
    ]


@pytest.mark.parametrize(
    ("league", "clock", "caller", "gained"),
    [
        ("nba", 100, "away", SIDE_OUT),
        ("nba", 130, "away", AFTER_TWO),
        ("nba", 100, "home", AFTER_TWO),
        ("ncaa-women", 100, "away", AFTER_TWO),
        ("ncaa-women", 50, "away", SIDE_OUT),
        ("ncaa-men", 5, "away", AFTER_TWO),
    ],
)
def test_when_a_timeout_advances_the_ball(league, clock, caller, gained):
    rules = LEAGUES[league]
    plays = made("home", period=rules.periods, clock=clock), timeout(caller, clock, rules.periods)
    assert replay(plays, None, rules)[-1].gained == gained


def last_chance(plays, **details):
    [(_, rows)] = timelines(load_model(), [Game(Details("g", home_spread=0, **details), plays)])
    return rows[-1].p_home


def test_a_clock_of_zero_may_hide_tenths_unless_the_feed_shows_them():
    winner = made("away", period=4, clock=0)
    assert 0.002 < last_chance([winner]) < 0.03
    assert last_chance([play("rebound", "away", 4.2, 4), winner]) == pytest.approx(1e-6)
    board = [reading(0, 1, period=4, clock=clock, ball="home") for clock in (4.2, 0)]
    assert last_chance(board) > 0.002  # The winning basket goes up on a board after its horn.


def test_the_shooters_own_rate_counts_through_the_trip():
    when, rated = {"period": 4, "clock": 2}, Rated(shooters={id_key("7"): 0.15, id_key("8"): -0.25})
    plays = [made("away", period=4, clock=20), foul("away", "shooting", **when), timeout("away", 2)]
    plays.append(free_throw("home", 1, 2, **when))

    def trip(shooter):
        named = [plays[0], replace(plays[1], fouled=Player(id=shooter)), plays[2]]
        return [*named, replace(plays[3], player_id=shooter)]

    for count in 2, 3, 4:
        poor, stranger, good = (last_chance(trip(shooter)[:count], rated=rated) for shooter in "897")
        assert poor + 0.05 < stranger == last_chance(plays[:count]) < good - 0.03
    # The live service scores a play at a time.
    details, known = Details("g", home_spread=0, rated=rated), trip("7")[:3]
    [scored] = score_stretches(
        load_model(), [Stretch(details, known[2:], states_of(known, None, NBA)[2:], known[:2])]
    )
    assert scored.rows[-1].p_home == last_chance(known, rated=rated)

"""Every league's shipped models, and fitting one."""

import json

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

import winprob
from tests.game.scripts import small_game, swapped
from tests.models.league_games import LEAGUES as OTHER_LEAGUES
from tests.models.league_games import fouls_and_their_shots, read_league
from tests.needs import real_data
from tests.needs import winprob as command
from winprob.audit import figures, summarize_games
from winprob.errors import InputError
from winprob.game.details import Details, Game
from winprob.game.leagues import LEAGUES
from winprob.game.plays import Play
from winprob.game.state import BREAK, HOME, LIVE, State, before_the_tip
from winprob.models import States, load_model, p_home
from winprob.models.history import TrainingGames
from winprob.models.possession.chances import observe_chances
from winprob.models.possession.fit import larger_league
from winprob.models.possession.steps import steps_of
from winprob.models.possession.table import knots
from winprob.models.registry import SHIPPED, shipped_header
from winprob.models.training_spreads import fill_spreads
from winprob.score_table import score_in_parts
from winprob.timeline import timelines

each_league = pytest.mark.parametrize("league", OTHER_LEAGUES)


def chance(league, model="possession", **fields):
    return winprob.calculate(load_model(model, league), winprob.situation(**fields)).p_home


def rows_of(details, plays):
    [(_, rows)] = timelines(load_model("possession", details.league), [Game(details, plays)])
    return rows


@each_league
def test_another_point_never_hurts(league):
    model, margins = load_model("possession", league), np.arange(-64, 65)
    most = model.rules.fouls_to_give
    states = [
        State(period, clock, 0, 0, LIVE, HOME, home_fouls=fouls, home_fouls_to_give=max(most - fouls, 0))
        for period, clock in zip(*knots(model.rules), strict=True)
        for fouls in (0, most, most + 3)
    ]
    for spread, sd in (-50, 0), (0, 0), (50, 0), (-model.norms.home_edge, model.norms.spread_sd):
        grid = States(States.of(states, spread, spread_sd=sd).values.repeat(len(margins), axis=0))
        grid.home_score[:] = np.tile(margins, len(states))
        assert np.diff(p_home(model, grid).reshape(len(states), -1)).min() >= -1e-9


@each_league
def test_no_jump_at_a_horn(league):
    model = load_model("possession", league)
    for period in range(1, model.rules.periods + 2):
        for fouls in 2, 8:
            to_give = model.rules.fouls_left_to_give(fouls, period, 0)
            horn = before_the_tip(model.rules)._replace(
                period=period,
                clock=0,
                phase=LIVE,
                tip_winner=HOME,
                home_fouls=fouls,
                home_fouls_to_give=to_give,
                away_fouls=2,
                away_fouls_to_give=model.rules.fouls_left_to_give(2, period, 0),
            )
            before, after = p_home(model, States.of([horn, horn._replace(phase=BREAK)], -3))
            assert before == pytest.approx(after, abs=0.012)


@each_league
def test_on_a_neutral_court_swapping_the_sides_gives_the_complement(league):
    details, plays = Details("g", league=league, neutral=True), small_game(3, LEAGUES[league])
    home, away = (
        [row.p_home for row in rows_of(details, each)] for each in (plays, list(map(swapped, plays)))
    )
    assert home == pytest.approx([1 - p for p in away], abs=1e-9)
    assert home[-1] in (0, 1)


@each_league
def test_with_no_line_the_home_court_counts_and_an_early_lead_says_more(league):
    assert 0.53 < chance(league) < 0.72
    assert chance(league, neutral=True) == pytest.approx(0.5)
    early = {"clock": LEAGUES[league].period_s - 480, "margin": 14}
    assert chance(league, neutral=True, **early) > chance(league, home_spread=0, **early)


def test_a_one_and_one_is_worth_less_than_two_shots():
    late = {"period": 2, "clock": 3, "margin": -1, "ball": "home", "home_spread": 0}
    worth = [chance("ncaa-men", **late, **trip) for trip in ({"free_throws": 1}, {"one_and_one": True})]
    assert worth[0] < worth[1] < chance("ncaa-men", **late, free_throws=2) - 0.05
    with pytest.raises(InputError, match="one_and_one is not played in FIBA games"):
        chance("fiba", **late, one_and_one=True)


def test_fouls_that_carry_over_count_at_the_end_of_regulation():
    level = {"period": 4, "phase": "break", "home_fouls": 5, "away_fouls": 0, "home_spread": 0}
    assert chance("wnba", **level) == pytest.approx(0.5)
    assert chance("ncaa-women", **level) < 0.48


def test_brownian_takes_the_leagues_sigma_and_length():
    sigma = shipped_header("possession", "ncaa-men").norms.sigma
    one_sd = chance("ncaa-men", "brownian", home_spread=-sigma * 40**0.5)
    assert one_sd == pytest.approx(0.8413, abs=1e-4)


def test_a_model_refuses_another_leagues_game():
    game = Game(Details("g", league="fiba"), small_game(0, LEAGUES["fiba"]))
    with pytest.raises(InputError, match="g is a fiba game, and the model is for wnba"):
        list(timelines(load_model("possession", "wnba"), [game]))
    with pytest.raises(InputError, match="fitted for wnba, so it cannot forecast a fiba game"):
        load_model(SHIPPED / "wnba/possession.npz", "fiba")
    with pytest.raises(InputError, match="no local-logistic model is shipped for fiba"):
        load_model("local-logistic", "fiba")
    with pytest.raises(InputError, match="one league, and these games are of nba and fiba"):
        TrainingGames.of([Game(Details("n"), small_game(0)), game])


def test_calc_names_the_league_whose_period_is_too_short():
    refused = command("calc", "--period", "2", "--clock", "15:00")
    assert "at most 12:00 in Q2 of NBA games" in refused.stderr
    answer = command("calc", "--league", "NCAA Men", "--period", "2", "--clock", "15:00", "--json")
    assert json.loads(answer.stdout)["league"] == "ncaa-men"


def test_halves_are_audited_as_quarters_live_and_from_a_table():
    model = load_model("possession", "ncaa-men")
    games = list(winprob.simulate_games(8, seed=1, league="ncaa-men"))
    finished = [(rows, rows[-1].p_home == 1) for _, rows in timelines(model, games)]
    first, *others = summarize_games(finished, model.rules)
    live = figures(sum(others, first))["calibration"]
    assert [live[quarter]["series"] for quarter in ("Q1", "Q2", "Q3", "Q4")] == [8] * 4
    assert winprob.audit_table(pl.concat(score_in_parts(model, games)))["calibration"] == live


def test_a_thin_league_borrows_from_the_largest_with_its_shot_clock():
    lenders = {league: larger_league(rules) for league, rules in LEAGUES.items()}
    assert {league: lender and lender.rules.league for league, lender in lenders.items()} == {
        league: shipped_header("possession", league).borrowed_from for league in LEAGUES
    }
    assert [lenders[league].rules.league for league in ("fiba", "ncaa-women")] == ["nba", "ncaa-men"]


def test_college_chances_are_read_as_they_were_drawn():
    process = load_model("possession", "ncaa-men").process
    drawn = TrainingGames.of(winprob.simulate_games(150, seed=5, league="ncaa-men"))
    assert drawn.states.one_and_one.any()
    seen = observe_chances(steps_of(drawn), process.rates, np.random.default_rng(0))
    expected = process.endings(seen.at).sum(axis=0)
    assert np.all(
        np.abs(np.bincount(seen.ending, minlength=len(expected)) - expected) <= 4 * np.sqrt(expected)
    )


def season_of_results(draw, strengths, games):
    for number in range(games):
        home, away = draw.choice(len(strengths), 2, replace=False)
        margin = round(strengths[home] - strengths[away] + 3 + draw.normal(0, 11)) or 1
        last = Play("end", 4, 0, "game_end", home_score=90 + margin, away_score=90)
        yield Game(Details(str(number), f"T{home}", f"T{away}", league="fiba"), [last])


def test_with_no_lines_a_fit_rates_the_teams_and_never_by_the_games_own_result():
    draw = np.random.default_rng(0)
    strengths = draw.normal(0, 6, 16)
    games = list(season_of_results(draw, strengths, 500))
    history = TrainingGames.of(games)
    norms = fill_spreads(history)
    truth = [strengths[int(each.away[1:])] - strengths[int(each.home[1:])] - 3 for each in history.details]
    assert np.std(history.states.home_spread - truth) < 2.5
    assert (norms.sigma, norms.home_edge) == (pytest.approx(11 / 40**0.5, abs=0.15), pytest.approx(3, abs=2))
    routed = Game(games[0].details, [replace(games[0].plays[0], home_score=130)])
    fill_spreads(changed := TrainingGames.of([routed, *games[1:]]))
    assert changed.states.home_spread[0] == pytest.approx(history.states.home_spread[0], abs=1e-4)
    with pytest.raises(InputError, match="too few games to be rated"):
        fill_spreads(TrainingGames.of(games[:20]))


@pytest.mark.parametrize(
    ("league", "every"), [("wnba", 40), ("ncaa-men", 100), ("ncaa-women", 15), ("fiba", 25)]
)
def test_the_rules_foresee_the_free_throws_of_real_games(league, every):
    fouls = fouls_and_their_shots(read_league(real_data(), league, every))
    assert fouls["shots", True] > 15 * fouls["shots", False]
    assert fouls["none", False] > 8 * fouls["none", True]

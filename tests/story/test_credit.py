"""Whose a play is, however the feed writes it."""

import random

import polars as pl
import pytest
from msgspec.structs import replace

import winprob
from tests.needs import real_data
from tests.services.games import DETAILS, numbered, scored
from winprob.game.details import Game
from winprob.game.leagues import LEAGUES
from winprob.game.plays import Play, Player
from winprob.models import load_model
from winprob.models.registry import models_called
from winprob.story.credit import credits_of
from winprob.story.game import stories
from winprob.story.values import values_of
from winprob.timeline import timelines

MODEL = load_model()
BELL = Player("Bo Bell")


def home(kind, player="Al Ames", clock=40, **fields):
    return Play("", 4, clock, kind, "home", player=player, **fields)


def away(kind, player="Bo Bell", clock=40, **fields):
    return Play("", 4, clock, kind, "away", player=player, **fields)


def game_of(*plays, league=None, score=(90, 91)):
    start = Play("", 4, 44, home_score=score[0], away_score=score[1], ball="home")
    return Game(replace(DETAILS, league=league), numbered([start, *plays]))


def players(*plays, **options):
    [(_, told)] = stories(models_called("possession"), [game_of(*plays, **options)])
    return {one.player: one for one in told.players}


def change(*plays):
    rows = scored(game_of(*plays))
    return rows[-1].p_home - rows[0].p_home


@pytest.mark.parametrize(
    "plays",
    [
        [home("turnover", stolen=True, stolen_by=BELL)],
        [home("turnover"), away("steal")],
        [home("turnover", stolen_by=Player("Bell")), away("steal")],
    ],
)
def test_a_steal_is_shared_once(plays):
    ames, bell = map(players(*plays).get, ("Al Ames", "Bo Bell"))
    assert bell.wpa == bell.by_kind.steals == pytest.approx(-change(*plays) / 2)
    assert ames.created == ames.by_kind.turnovers == -bell.wpa < -0.05


def test_a_steal_that_is_logged_first():
    both = players(away("steal"), home("turnover"))
    assert both["Bo Bell"].by_kind.steals == -both["Al Ames"].by_kind.turnovers > 0.05


@pytest.mark.parametrize(
    "plays",
    [
        [home("shot", blocked_by=BELL)],
        [home("shot"), away("block")],
        [away("block"), home("shot", blocked_by=Player("Bell"))],
        [home("shot"), away("rebound", "Di Dunn", 38), away("block", clock=36)],
    ],
)
def test_a_block_takes_half_of_the_miss(plays):
    both = players(*plays)
    assert both["Bo Bell"].wpa == both["Bo Bell"].by_kind.blocks == pytest.approx(-change(home("shot")) / 2)
    assert both["Al Ames"].created == -both["Bo Bell"].wpa < -0.02


@pytest.mark.parametrize("fouled", [Player("Al Ames"), Player("Ames"), None])
def test_a_foul_goes_to_the_player_fouled_or_else_to_the_shooter(fouled):
    foul = away("foul", foul="shooting", attempts=3, fouled=fouled)
    shot = home("free_throw", points=1, attempt=1, attempts=3)
    [ames] = players(foul, away("timeout", None), shot).values()
    assert (ames.player, ames.created) == ("Al Ames", pytest.approx(ames.wpa))
    assert ames.by_kind.fouls_drawn > ames.by_kind.free_throws > 0


def test_a_technical_is_its_makers_unless_that_is_a_coach():
    foul, shot = away("foul", foul="technical"), home("free_throw", foul="technical", points=1)
    both = players(foul, shot, home("shot"), away("rebound"))
    assert both["Bo Bell"].by_kind.fouls < 0 == both["Al Ames"].by_kind.fouls_drawn
    assert list(players(replace(foul, player="Coach"), shot)) == ["Al Ames"]


def test_a_charge_is_a_turnover_that_its_taker_shares():
    both = players(home("foul", foul="offensive", fouled=BELL), home("turnover"))
    assert both["Bo Bell"].by_kind.charges == -both["Al Ames"].by_kind.turnovers > 0.05
    for plays in (home("foul"), home("turnover")), (home("turnover"), home("foul")):
        [ames] = players(*plays, league="ncaa-women").values()
        assert ames.wpa == ames.by_kind.turnovers < -0.1


def test_an_assist_shares_its_basket():
    basket = home("shot", points=2, assisted_by=Player(id="7"))
    both = players(basket, home("rebound", "Ed Eddy", player_id="7"))
    assert both["Ed Eddy"].by_kind.assists == pytest.approx(change(basket) / 4)
    assert both["Al Ames"].wpa == pytest.approx(change(basket) * 3 / 4)


def test_nobody_is_charged_for_the_clock_before_a_rebound():
    plays = home("shot", clock=7.4), home("rebound", "Ed Eddy", 0.3)
    assert scored(game_of(*plays))[-1].wpa < -0.05
    assert players(*plays)["Ed Eddy"].wpa > 0


def test_a_miss_at_the_horn_is_not_free():
    assert players(home("shot", clock=0.1))["Al Ames"].wpa < -0.15


def test_a_corrected_score_is_nobodys():
    plain = players(home("shot"), away("rebound"))["Bo Bell"]
    corrected = players(home("shot"), away("rebound", home_score=93, away_score=91))["Bo Bell"]
    assert 0 < corrected.wpa < 2 * plain.wpa


def test_clutch_is_what_the_moment_adds():
    late, idle = (players(home("shot", points=3), score=score)["Al Ames"] for score in ((90, 91), (60, 91)))
    usual = late.wpa - late.clutch_wpa
    assert 0.03 < usual < 0.06 < late.clutch_wpa
    assert idle.clutch_wpa == pytest.approx(-usual, abs=1e-4)


def test_players_are_told_apart_by_id_and_have_their_fullest_name():
    plays = [
        home("shot", "J. Williams", player_id="8"),
        home("rebound", "J. Williams", player_id="6"),
        home("shot", "Jalen Williams", player_id="8", points=2, assisted_by=Player("Williams")),
        home("shot", points=2, assisted_by=Player("Williams")),
    ]
    found = players(*plays)
    assert {name: (one.player_id, one.plays) for name, one in found.items()} == {
        "Jalen Williams": ("8", 2),
        "J. Williams": ("6", 2),  # The first assist cannot be the scorer's own, and the second is in doubt.
        "Al Ames": (None, 1),
    }


def damaged(game, draw):
    """With rows lost, swapped and repeated, and second players on them."""
    plays = []
    for play in game.plays:
        second = Player(draw.choice(game.plays).player) if draw.random() < 0.5 else None
        plays += [replace(play, assisted_by=second, blocked_by=second, fouled=second)] * draw.choice(
            (0, 2, *[1] * 20)
        )
        if len(plays) > 1 and draw.random() < 0.05:
            plays[-2:] = plays[-1], plays[-2]
    return Game(game.details, numbered(plays))


def check_sums(model, game):
    """Each play gives out no more than it added, and the rest of every change is the unassigned part."""
    [(_, rows)] = timelines(model, [game])
    [(_, told)] = stories(model, [game])
    changes = [-row.wpa if row.team == "away" else row.wpa for row in rows]
    values = values_of(model, game.details, game.plays, changes, no_spread=False)
    ones = values._replace(added=[1.0] * len(rows))
    given = sum(abs(credit.wpa) for credit in credits_of(game.details, game.plays, ones))
    assert len(rows) / 3 < given <= len(rows)
    left = list(changes)
    for credit in credits_of(game.details, game.plays, values):
        left[credit.row] -= credit.wpa if credit.person.side == "home" else -credit.wpa
    assert told.unassigned == pytest.approx(sum(left), abs=1e-9)
    net = sum(one.wpa if one.team == "home" else -one.wpa for one in told.players)
    assert told.p_pregame + net + told.unassigned == pytest.approx(rows[-1].p_home)
    assert all(one.wpa == pytest.approx(sum(one.figures[3:])) for one in told.players)


@pytest.mark.parametrize("league", LEAGUES)
def test_credits_add_up(league):
    model, draw = load_model(league=league), random.Random(league)
    for game in winprob.simulate_games(3, seed=1, model=model):
        check_sums(model, game)
        check_sums(model, damaged(game, draw))


def test_real_plays():
    wanted = {  # The game and the play: who is credited, and between which bounds.
        ("0022400826", "779"): ("A. Edwards", 0.05, 0.15),  # The shot that play 780 blocked.
        ("0022400954", "713"): ("K. Middleton", 0.05, 0.15),  # The ball that play 714 stole.
        ("0042400124", "659"): ("T. Hardaway Jr.", 0, 0.05),
        ("0022401102", "638"): ("A. Edwards", -0.2, -0.1),  # The turnover of play 636, a charge.
    }
    table = pl.scan_parquet(real_data("playbyplay_live/2024-25.parquet"))
    table = table.filter(pl.col("game_id").is_in([game_id for game_id, _ in wanted])).collect()
    games = {game.details.game_id: game for game in winprob.read_games(table, real_data("games.csv"))}
    for (game_id, play_id), (name, least, most) in wanted.items():
        details, plays = game = games[game_id]
        check_sums(MODEL, game)
        changes = [-row.wpa if row.team == "away" else row.wpa for row in scored(game)]
        credits = credits_of(details, plays, values_of(MODEL, details, plays, changes, no_spread=False))
        [wpa] = (one.wpa for one in credits if (plays[one.row].play_id, one.person.name) == (play_id, name))
        assert least < wpa < most


@pytest.mark.parametrize("file", ["playbyplay_v2/2023-24.parquet", "leagues/nba/plays_2025-26_v3.parquet"])
def test_a_replay_row_has_no_player(file):
    table = winprob.score(pl.read_parquet(real_data(file), n_rows=3000), on_error=print)
    replays = table.filter(pl.col("text").str.starts_with("Instant Replay"))
    assert replays["player"].null_count() == len(replays) > 0

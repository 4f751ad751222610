"""Made-up results and games of a small league."""

import datetime
import json
import random

from tests.ingest.ingesting import as_pushed
from tests.services.games import numbered
from winprob.game.details import Details, Game
from winprob.game.plays import Play
from winprob.ratings.result import listed_result

OPENING = datetime.date(2026, 10, 3)
CLUBS = ("Otters", "Herons", "Badgers", "Kites", "Stoats", "Pikes")  # From the strongest down.


def day(number):
    return OPENING + datetime.timedelta(number)


def fixture(home, away, number, **details):
    return Details(
        f"{home}-{away}-{number}".replace(" ", ""), home, away, day(number), **{"league": "fiba"} | details
    )


def result(home, away, number, margin, **details):
    return listed_result(fixture(home, away, number, **details), (80 + margin, 80))


def played(details, margin):
    """A short game in which each side's one shooter takes four free throws. The home one makes them all."""
    length, last = details.rules.period_s, details.rules.periods
    shots = [
        Play("", 1, length - 9.0, "free_throw", side, made, 1, player=f"Ana {getattr(details, side)}")
        for side, made in (("home", 1), ("away", 0))
        for _ in range(4)
    ]
    ends = [
        Play("", last, clock, kind, home_score=80 + margin, away_score=80)
        for clock, kind in ((9.0, "score"), (0.0, "game_end"))
    ]
    return Game(details, numbered([Play("", 1, float(length), "jump_ball", "home"), *shots, *ends]))


def season(rounds, seed=1, teams=CLUBS, **details):
    """Every team plays once a week."""
    draw, games = random.Random(seed), []
    for number in range(0, 7 * rounds, 7):
        order = draw.sample(range(len(teams)), len(teams))
        for home, away in zip(order[::2], order[1::2], strict=True):
            margin = round(draw.gauss(3 + 30 * (away - home) / len(teams), 11)) or 1
            games.append(played(fixture(teams[home], teams[away], number, **details), margin))
    return games


def saved(path, *games):
    path.write_text("\n".join(json.dumps(message) for game in games for message in as_pushed(game)))
    return path


def with_other_winner(game):
    last = game.plays[-1]
    return played(game.details, last.away_score - last.home_score)

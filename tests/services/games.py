"""Small made-up games, and short ways to send them."""

import datetime
import random

from msgspec.structs import replace

from tests.clock import CLOCK
from winprob.game.details import Details, Game
from winprob.game.plays import Play
from winprob.models import DEFAULT_MODEL, load_model
from winprob.ratings.batch import rated
from winprob.ratings.book import Ratings
from winprob.timeline import timelines
from winprob_services.bus.messages.inputs import Describe, Heard, Put

GAME = "0022400001"
DETAILS = Details(GAME, "SAS", "NYK", datetime.date(2025, 1, 2), home_spread=-2.5)


def numbered(plays):
    return [replace(play, play_id=f"{n}", sequence=n) for n, play in enumerate(plays, 1)]


def made_up(seed, game_id=GAME, possession_s=90, **details):
    """Sides take turns to shoot until one leads at the end of a period."""
    draw, plays, score, period, team = random.Random(seed), [], {"home": 0, "away": 0}, 0, "home"
    details = replace(DETAILS, game_id=game_id, **details)
    while period < details.rules.periods or score["home"] == score["away"]:
        period += 1
        clock = float(details.rules.period_length(period))
        plays.append(Play("", period, clock, "period_start"))
        while (clock := clock - draw.randint(1, possession_s)) > 0:
            points = draw.choice((0, 2, 2, 3))
            plays.append(Play("", period, clock, "shot", team, points, points or 2, text=f"{team} shoots"))
            score[team] += points
            team = "away" if team == "home" else "home"
            if not points:
                plays.append(Play("", period, clock, "rebound", team))
        plays.append(Play("", period, 0.0, "period_end"))
    plays.append(Play("", period, 0.0, "game_end"))
    return Game(details, numbered(plays))


def readings(*moments, final=False):
    """Scoreboard readings from (period, clock, home score, away score)."""
    plays = [Play("", period, float(clock), home_score=h, away_score=a) for period, clock, h, a in moments]
    return numbered([*plays, replace(plays[-1], kind="game_end", clock=0.0)] if final else plays)


def message(kind, *fields, game_id=GAME, source="test", at=None, rank=0, is_backfill=False, **named):
    return kind(game_id, source, at or CLOCK(), rank, is_backfill, *fields, **named)


def scored(game, model=DEFAULT_MODEL):
    """The rows that `winprob score` gives."""
    [(_, rows)] = timelines(load_model(model, game.details.league), rated([game], Ratings()))
    return rows


COLLAPSE = readings((4, 200, 100, 88), (4, 150, 100, 94), (4, 100, 100, 98), (4, 20, 100, 104), final=True)


async def follow(stack, plays):
    await stack.send(message(Describe, DETAILS))
    for play in plays:
        await stack.send(message(Put, [play]))


async def at_time(stack, at, *messages, heard=()):
    await stack.publisher.publish(messages)
    await stack.settle(at, [Heard(GAME, *one) for one in heard])
    return await stack.ticker(GAME)

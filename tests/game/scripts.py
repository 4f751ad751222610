"""Short ways to write plays, and arbitrary valid ones."""

import random
from typing import get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from winprob.game.leagues import NBA
from winprob.game.machine import replay
from winprob.game.plays import MAX_PERIOD, MAX_SCORE, Foul, Kind, Play

OTHER = {"home": "away", "away": "home", None: None}


def play(kind, team=None, clock=400.0, period=1, **fields):
    return Play("p", period, clock, kind, team, **fields)


def made(team, points=2, **fields):
    return play("shot", team, points=points, value=points, **fields)


def missed(team, **fields):
    return play("shot", team, **fields)


def foul(team, kind="personal", **fields):
    return play("foul", team, foul=kind, **fields)


def free_throw(team, attempt=0, attempts=0, good=True, **fields):
    return play("free_throw", team, points=int(good), attempt=attempt, attempts=attempts, **fields)


def reading(home, away, **fields):
    return play("score", home_score=home, away_score=away, **fields)


def period_end(period, **fields):
    return play("period_end", clock=0.0, period=period, **fields)


def after(*plays):
    return replay(plays)[-1]


def numbered(plays):
    return [replace(one, play_id=str(place), sequence=place) for place, one in enumerate(plays)]


def swapped(one):
    sides = {"team": OTHER[one.team], "ball": OTHER[one.ball]}
    return replace(one, home_score=one.away_score, away_score=one.home_score, **sides)


def small_game(seed, rules=NBA):
    """A whole game of shots and rebounds, in which the home side shoots a little better."""
    draw, plays, margin, period = random.Random(seed), [], 0, 0
    while period < rules.periods or not margin:
        period += 1
        team, clock = draw.choice(["home", "away"]), rules.period_length(period)
        plays.append(play("period_start", clock=clock, period=period))
        while (clock := clock - draw.randint(2, 28)) > 0:
            when = {"clock": clock, "period": period, "player": f"{team} {draw.randint(1, 3)}"}
            if draw.random() < (0.48 if team == "home" else 0.46):
                plays.append(made(team, draw.choice([2, 2, 3]), **when))
                margin += plays[-1].points * (1 if team == "home" else -1)
            else:
                plays += [missed(team, **when), play("rebound", OTHER[team], clock, period)]
            team = OTHER[team]
        plays.append(period_end(period))
    return numbered(plays)


@st.composite
def _any_play(draw, rules):
    period = draw(st.sampled_from([1, 2, 4, 4, 4, 5, MAX_PERIOD]))
    sides, counts = st.sampled_from(list(OTHER)), st.integers(0, 3)
    scores = st.none() | st.integers(0, 4) | st.just(MAX_SCORE)
    return Play(
        "p",
        period,
        draw(st.sampled_from([0.0, 0.4, 3.0, 100.0, rules.period_length(period)])),
        draw(st.sampled_from(get_args(Kind))),
        draw(sides),
        *(draw(counts), draw(counts), draw(st.sampled_from([None, *get_args(Foul)])), draw(counts)),
        *(draw(counts), draw(scores), draw(scores), draw(sides)),
    )


def any_plays_of(rules):
    return st.lists(_any_play(rules), min_size=1, max_size=30).map(numbered)


any_plays = any_plays_of(NBA)

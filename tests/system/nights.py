"""Real games of every league, night after night. Scorers make mistakes, and some games have no line."""

import datetime
import itertools
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tests.models.league_games import LEAGUES, read_league
from tests.needs import real_data
from tests.scoreboard.boards import readings_of
from tests.scoreboard.slips import with_slips
from tests.system.real_games import real_games
from winprob.game.details import Details, Game
from winprob.game.ending import has_ended

# After the shipped ratings end, so that each night's results move the next one's priors.
FIRST_NIGHT = datetime.date(2026, 11, 1)
TEAMS = ("ATL", "CHI", "DAL", "IND")  # Few, so that they meet again. Both professional leagues have these.


class Posts(NamedTuple):
    """One game's messages."""

    clean: list[dict]
    sent: list[dict]


def nights(count, draw):
    """Each has two games of each league: one by its plays, and one from a scoreboard."""
    real = {"nba": real_games(2 * count)}
    for league in LEAGUES:
        games = read_league(real_data(), league, every=max(1, 100 // count))
        real[league] = [game for game in games if has_ended(game)]
    return [
        [
            posts
            for league, games in real.items()
            for posts in _two_games(league, games[2 * night : 2 * night + 2], night, draw)
        ]
        for night in range(count)
    ]


def _two_games(league, games, night, draw):
    teams, date = iter(draw.sample(TEAMS, 4)), FIRST_NIGHT + datetime.timedelta(2 * night)
    for (_, plays), as_posts in zip(games, (_as_plays, _as_readings), strict=True):
        home, spread = next(teams), draw.choice((None, None, -3.5))
        details = Details(f"{league}-{night}-{home}", home, next(teams), date, None, spread, league=league)
        yield as_posts(Game(details, plays), draw)


def _as_plays(game, draw):
    """Now and then a play is wrong, or never happened, and is put right later, even after the final."""
    name, later = {"game_id": game.details.game_id}, {}
    posts = Posts([details := msgspec.to_builtins(game.details)], [details])
    for number, play in enumerate(game.plays):
        posts.clean.append(sent := name | msgspec.to_builtins(play))
        due = min(number + draw.randint(1, 150), len(game.plays) - 1)
        if play.kind == "shot" and play.points == 2 and draw.random() < 0.05:
            later.setdefault(due, []).append(sent)
            sent = sent | {"points": 3, "value": 3}
        elif play.points and draw.random() < 0.03:
            extra = replace(play, play_id=f"x{number}", sequence=play.sequence + 0.5)
            posts.sent.append(name | msgspec.to_builtins(extra))
            later.setdefault(due, []).append(name | {"play_id": extra.play_id, "deleted": True})
        posts.sent.extend([sent, *later.pop(number, ())])
    return posts


def _as_readings(game, draw):
    """The clean run gets the slips too: what a board makes of them is not this test's question."""
    readings = readings_of(game)
    readings[-1] |= {"status": "final"}
    sent = [msgspec.to_builtins(game.details), *with_slips(readings, draw, each=1, rules=game.details.rules)]
    return Posts(sent, sent)


def interleaved(games):
    return list(filter(None, itertools.chain.from_iterable(itertools.zip_longest(*games))))

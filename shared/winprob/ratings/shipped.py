"""The ratings that come with winprob: for the leagues that list their teams, each day's since 2013."""

import zlib
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from msgspec import msgpack

from winprob.game.rules import League
from winprob.ratings.history import History, SavedHistory
from winprob.ratings.players import Career
from winprob.ratings.result import Result
from winprob.ratings.tuning import TUNINGS

FOLDER = Path(__file__).parent / "fitted"

# A player is noted anew after a change of this size, or after this long.
_WORTH_STEP, _EDGE_STEP, _MOST_DAYS = 15, 15, 90


def path_of(league: League) -> Path:
    return FOLDER / f"{league}.ratings"


@cache
def shipped(league: League) -> bytes | None:
    """For `opened`."""
    return path.read_bytes() if (path := path_of(league)).exists() else None


def opened(league: League, packed: bytes) -> History:
    return History(league, TUNINGS[league], msgpack.decode(zlib.decompress(packed), type=SavedHistory))


def fit_ratings(league: League, results: Iterable[Result]) -> bytes:
    """What is shipped, from each of a league's games once."""
    history = History(league, TUNINGS[league])
    for _, of_a_date in groupby(
        sorted(results, key=lambda one: one.fixture.date), lambda one: one.fixture.date
    ):
        history.learn(list(of_a_date))
    saved = history.saved()
    for career in saved.players.careers:
        _thin(career)
    return zlib.compress(msgpack.encode(saved), 9)


def _thin(career: Career) -> None:
    """Whether a note stays depends only on earlier ones."""
    notes = list(zip(career.days, career.teams, career.worths, career.edges, strict=True))
    kept = notes[:1]
    for note in notes[1:]:
        days, team, worth, edge = (abs(new - old) for new, old in zip(note, kept[-1], strict=True))
        if team or days > _MOST_DAYS or worth >= _WORTH_STEP or edge >= _EDGE_STEP:
            kept.append(note)
    career.days, career.teams, career.worths, career.edges = map(list, zip(*kept, strict=True))

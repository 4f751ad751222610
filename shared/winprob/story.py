"""What a game's probabilities say about it: how exciting it was, and which plays and players moved it."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from winprob.game.plays import Side
from winprob.game.rows import Row, home_won

BIGGEST_PLAYS = 5


class Comeback(Struct, frozen=True):
    """The winner's lowest point."""

    team: Side
    p: float
    odds: float | None  # Against the winner there: 99 means 99 to 1. None if it was given no chance.
    period: int
    clock: float
    home_score: int | None
    away_score: int | None


class BigPlay(Struct, frozen=True):
    play_id: str
    period: int
    clock: float
    team: Side | None
    player: str | None
    text: str
    wpa: float  # For `team`, or for the home side without one.
    p_home: float


class PlayerTotal(Struct, frozen=True):
    player: str
    team: Side
    plays: int  # Those that moved the probability.
    wpa: float


class Story(Struct, frozen=True):
    excitement: float  # The distance that the probability travelled: the sum of its absolute changes.
    comeback: Comeback | None  # Once the game has ended.
    biggest_plays: list[BigPlay]  # The largest first.
    players: list[PlayerTotal]  # The most probability added first.


def story(rows: Sequence[Row]) -> Story:
    """The story of a game so far, from its timeline's rows.

    Excitement is Σ|Δp|. The comeback is the winner's lowest p, with the odds (1 − p) / p against it there.
    A play's change in p counts wholly for the player who made it.

    Example:
        >>> low = Row("1", 4, 9, p_home=0.2, team="away", wpa=0.3)
        >>> winner = Row("2", 4, 0, p_home=1.0, phase="final", team="home", wpa=0.8)
        >>> told = story([low, winner])
        >>> round(told.excitement, 3), told.comeback.odds
        (1.1, 4.0)
    """
    moving = [row for row in rows if row.wpa]
    added: dict[tuple[str, Side], list[float]] = defaultdict(list)
    for row in moving:
        if row.player and row.team:
            added[row.player, row.team].append(row.wpa)
    players = [PlayerTotal(player, team, len(each), sum(each)) for (player, team), each in added.items()]
    return Story(
        excitement=sum((abs(row.wpa) for row in moving), 0.0),
        comeback=_comeback(rows),
        biggest_plays=[
            BigPlay(row.play_id, row.period, row.clock, row.team, row.player, row.text, row.wpa, row.p_home)
            for row in heapq.nlargest(BIGGEST_PLAYS, moving, key=lambda row: abs(row.wpa))
        ],
        players=sorted(players, key=lambda total: -total.wpa),
    )


def _comeback(rows: Sequence[Row]) -> Comeback | None:
    if (won := home_won(rows)) is None:
        return None
    low = (min if won else max)(rows, key=lambda row: row.p_home)
    p = low.p_home if won else 1 - low.p_home
    odds = (1 - p) / p if p else None
    return Comeback("home" if won else "away", p, odds, low.period, low.clock, low.home_score, low.away_score)

"""One row of a timeline: a play, the state after it and the forecast."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from winprob.game.plays import Play, Side
from winprob.game.rules import Rules
from winprob.game.state import Phase


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    """Encoded as an array, so a new field goes last. An outside forecast fills only the first few."""

    play_id: str
    period: int
    clock: float
    p_home: float
    home_score: int | None = None
    away_score: int | None = None
    ball: Side | None = None
    phase: Phase = "live"
    time: float | None = None
    p_home_no_spread: float | None = None
    leverage: float | None = None  # The swing expected from the next possession, over an average one.
    team: Side | None = None
    wpa: float = 0.0  # The probability that the play added for `team`, or for the home side without one.
    player: str | None = None
    text: str = ""


def gainer(row: Row) -> Side:
    """The side whose chance the play raised."""
    return "away" if (row.team == "away") == (row.wpa > 0) else "home"


def home_won(rows: Sequence[Row]) -> int | None:
    """1 or 0 once the game has ended."""
    return int(rows[-1].p_home) if rows and rows[-1].phase == "final" else None


def is_whole(rows: Sequence[Row | Play], rules: Rules) -> bool:
    """Whether the rows leave no more than a quarter of the game unseen at a stretch, from tip to horn."""
    seen = sorted([0, *(rules.elapsed(row.period, row.clock) for row in rows), rules.regulation_s])
    return all(later - earlier <= rules.regulation_s / 4 for earlier, later in pairwise(seen))

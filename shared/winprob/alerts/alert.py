"""What an alert says."""

from typing import Literal, get_args

from msgspec import Struct

from winprob.game.details import Origin, PriorKind
from winprob.game.leagues import DEFAULT_LEAGUE
from winprob.game.plays import Side
from winprob.game.rules import League

AlertKind = Literal["swing", "stretch", "extreme", "collapse", "peaked_and_lost", "upset", "drift", "stall"]
ALERT_KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
AlertStatus = Literal["raised", "retracted", "cleared"]


class Alert(Struct, kw_only=True):
    id: str  # The same whichever source reports the game, and however often.
    kind: AlertKind
    status: AlertStatus = "raised"
    text: str  # Fit to read on air, with the rarity.
    record: str | None = None  # How often this forecaster has seen the like.
    size: float | None = None  # From 0 to 1: the swing, the peak, or the pre-game chance of the loser.
    forecaster: str | None = None
    on_air: bool = True  # Whether that is the forecaster on the game's ticker.
    game_id: str | None = None
    home: str | None = None
    away: str | None = None
    side: Side | None = None
    team: str | None = None
    period: int | None = None
    clock: float | None = None
    home_score: int | None = None
    away_score: int | None = None
    origin: Origin = "live"
    no_spread: bool = False  # Our forecast knew nothing of the sides, for want of a line or ratings.
    announced: bool = True  # False if it was found while backfilling or catching up.
    at: float = 0.0  # When it took this status.
    league: League | None = DEFAULT_LEAGUE  # None in a series that is not a game.
    home_name: str | None = None  # Where a feed or a table of teams gives one.
    away_name: str | None = None
    prior: PriorKind | None = None  # Where our own forecast's came from.


def withdrawal(kind: AlertKind) -> AlertStatus:
    """A stall or a drift that has ended is cleared. Any other alert goes only if its cause never happened."""
    return "cleared" if kind in ("stall", "drift") else "retracted"

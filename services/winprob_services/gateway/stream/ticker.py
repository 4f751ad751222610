"""A game in the few bytes that a ticker needs. Each line is whole, so a client keeps no other state."""

from msgspec import Struct

from winprob.game.details import Status
from winprob.game.plays import Side
from winprob.game.rules import League
from winprob.on_air import Mark
from winprob_services.gateway.state.display import ShownGame


class TickerLine(Struct, gc=False):
    """What a ticker shows of a game. Put its text and its marks on screen as they are."""

    game_id: str
    league: League | None
    status: Status
    status_text: str
    home: str
    away: str
    home_score: str
    away_score: str
    home_pct: str
    away_pct: str
    p_home: float
    ball: Side | None
    marks: list[Mark]
    stale: bool


def ticker_line(game: ShownGame) -> TickerLine:
    shown = game.display
    return TickerLine(
        game.game_id,
        game.league,
        game.status,
        shown.status,
        shown.home,
        shown.away,
        shown.home_score,
        shown.away_score,
        shown.home_pct,
        shown.away_pct,
        game.p_home,
        game.ball,
        shown.marks,
        game.stale,
    )

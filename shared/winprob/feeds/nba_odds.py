"""The NBA's odds for today's games."""

from statistics import median
from typing import Any, NamedTuple

from msgspec import Struct

from winprob.feeds.lines import Line, line_of
from winprob.feeds.listings import stated


class _Outcome(Struct):
    type: str = ""
    odds: float | str | None = None
    opening_odds: float | str | None = None
    spread: float | str | None = None
    opening_spread: float | str | None = None


class _Book(Struct):
    name: str | None = None
    outcomes: list[_Outcome] = []


class _Market(Struct):
    name: str = ""
    books: list[_Book] = []


class _Game(Struct, rename="camel"):
    game_id: str
    markets: list[_Market] = []


class _Document(Struct):
    games: list[_Game]


class Odds(NamedTuple):
    latest: Line  # After tip-off it can know the score.
    opening: Line


def read_odds(document: Any) -> dict[str, Odds]:
    """By game id, the median across books. A book that is listed for several countries counts once."""
    games = stated({"games": document} if isinstance(document, list) else document, _Document).games
    return {game.game_id: Odds(_line(game, ""), _line(game, "opening_")) for game in games}


def _line(game: _Game, when: str) -> Line:
    spreads: dict[object, float] = {}
    chances: dict[object, float] = {}
    for market in game.markets:
        for place, book in enumerate(market.books):
            sides = {outcome.type: outcome for outcome in book.outcomes}
            home, away = sides.get("home", _Outcome()), sides.get("away", _Outcome())
            if market.name == "spread" and (spread := _number(getattr(home, f"{when}spread"))) is not None:
                spreads.setdefault(book.name or place, spread)
            elif market.name == "2way":
                on_home, on_away = (_number(getattr(side, f"{when}odds")) or 0 for side in (home, away))
                if min(on_home, on_away) >= 1:
                    chances.setdefault(book.name or place, on_away / (on_home + on_away))
    return line_of(
        median(spreads.values()) if spreads else None, median(chances.values()) if chances else None
    )


def _number(written: float | str | None) -> float | None:
    try:
        number = float("nan" if written is None else written)
    except ValueError:
        return None
    return number if abs(number) < 1e6 else None

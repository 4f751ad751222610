"""The NBA's odds for today's games."""

from statistics import median
from typing import Any, NamedTuple

from msgspec import Struct

from winprob.feeds.documents import OnError, each_entry, refuse, stated
from winprob.feeds.lines import Line, line_of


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
    books: list[Any] = []


class _Game(Struct, rename="camel"):
    game_id: str
    markets: list[Any] = []


class _Document(Struct):
    games: list[Any]


class Odds(NamedTuple):
    latest: Line  # After tip-off it can know the score.
    opening: Line


def read_odds(document: Any, on_error: OnError = refuse) -> dict[str, Odds]:
    """By game id, the median across books. A game, market or book that cannot be read spares the others."""
    games = stated({"games": document} if isinstance(document, list) else document, _Document).games
    return dict(
        each_entry(games, _Game, lambda game: (game.game_id, _odds(game, on_error)), "the odds", on_error)
    )


def _odds(game: _Game, on_error: OnError) -> Odds:
    def books_of(market: _Market) -> list[tuple[str, _Book]]:
        whole = f"the {market.name[:30]} books for game {game.game_id}"
        return list(each_entry(market.books, _Book, lambda book: (market.name, book), whole, on_error))

    markets = each_entry(game.markets, _Market, books_of, f"the markets for game {game.game_id}", on_error)
    books = [book for market in markets for book in market]
    return Odds(_line(books, ""), _line(books, "opening_"))


def _line(books: list[tuple[str, _Book]], when: str) -> Line:
    """A book that is listed for several countries counts once."""
    spreads: dict[object, float] = {}
    chances: dict[object, float] = {}
    for place, (market, book) in enumerate(books):
        sides = {outcome.type: outcome for outcome in book.outcomes}
        home, away = sides.get("home", _Outcome()), sides.get("away", _Outcome())
        if market == "spread" and (spread := _number(getattr(home, f"{when}spread"))) is not None:
            spreads.setdefault(book.name or place, spread)
        elif market == "2way":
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

"""The betting line in an ESPN summary."""

import math
import re
from contextlib import suppress
from typing import Any

from msgspec import Struct

from winprob.errors import InputError
from winprob.feeds.documents import stated
from winprob.feeds.lines import Line, line_of
from winprob.game.details import Details
from winprob.game.teams import tricode
from winprob.models.prior import moneyline_probability

_HANDICAP = re.compile(r"(.{1,40}?) ([+-][0-9]{1,2}(?:\.[0-9]+)?)")


class _TeamOdds(Struct, rename="camel"):
    money_line: float | None = None
    favorite: bool | None = None


class _Pick(Struct, rename="camel"):
    details: str = ""  # The favourite and its handicap, as in "BOS -3.5".
    spread: float | None = None
    over_under: float | None = None
    home_team_odds: _TeamOdds | None = None
    away_team_odds: _TeamOdds | None = None


def read_line(picks: list[Any], game: Details) -> Line:
    """The first book's that has one. A line that cannot be read must not cost the plays."""
    for entry in picks:
        with suppress(InputError):
            pick, p_home = stated(entry, _Pick), None
            home, away = (odds and odds.money_line for odds in (pick.home_team_odds, pick.away_team_odds))
            with suppress(InputError):
                p_home = moneyline_probability(home or 0, away or 0)
            if (line := line_of(_home_spread(pick, game), p_home, pick.over_under))[:2] != (None, None):
                return line
    return Line()


def _home_spread(pick: _Pick, game: Details) -> float | None:
    """A `spread` can be the favourite's handicap, so its sign counts for less than words that name a side."""
    votes = []  # For the sign of the home side's handicap.
    spread = pick.spread
    if written := _HANDICAP.fullmatch(pick.details.strip()):
        side = {game.home: 1, game.away: -1}.get(tricode(written[1], game.rules.league) or written[1], 0)
        votes.append(side * math.copysign(1, float(written[2])))
        spread = float(written[2]) if spread is None and side else spread
    home, away = (bool(odds and odds.favorite) for odds in (pick.home_team_odds, pick.away_team_odds))
    votes.append(away - home)
    return math.copysign(spread, sum(votes) or spread) if spread else spread

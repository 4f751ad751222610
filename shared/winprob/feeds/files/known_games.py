"""What the games table and the listings say of each game, by id or by date and teams."""

import datetime
from collections import defaultdict

from msgspec.structs import replace

from winprob.feeds.documents import with_known
from winprob.game.details import Details
from winprob.game.rules import League
from winprob.game.teams import may_be_one_team, team_key


class KnownGames:
    def __init__(self, listed: dict[str, Details]) -> None:
        self.by_id = listed
        self._by_date: defaultdict[datetime.date | None, set[str]] = defaultdict(set)
        for key, details in listed.items():
            self._by_date[details.date].add(key)

    def add(self, details: Details) -> None:
        self.by_id[details.game_id] = details
        self._by_date[details.date].add(details.game_id)

    def with_its_line(self, game: Details) -> Details:
        """A game that is listed with no id, or with another provider's, is known by its date and teams."""
        if game.date is None or not (game.home and game.away) or _has_line(self.by_id.get(game.game_id)):
            return game
        league = game.rules.league
        own = {team_key(name, league) for side in _names(game) for name in side}
        same = [
            listed
            for key in self._by_date[game.date] - {game.game_id}
            if (listed := self.by_id[key]).date == game.date
            and listed.league in (None, league)
            # Shortened names are loosely matched, so one of the two must be exact.
            and any(team_key(name, league) in own for side in _names(listed) for name in side)
            and _has_the_same_teams(game, listed, league)
        ]
        same = list(filter(_has_line, same)) or same
        return with_known(game, replace(same[0], game_id=game.game_id)) if len(same) == 1 else game


def _has_line(game: Details | None) -> bool:
    return game is not None and (game.home_spread is not None or game.p_pregame is not None)


def _names(game: Details) -> list[list[str]]:
    return [list(filter(None, side)) for side in ((game.home, game.home_name), (game.away, game.away_name))]


def _has_the_same_teams(game: Details, listed: Details, league: League) -> bool:
    """Either way round, so that a row with the sides swapped is refused and not overlooked."""
    return any(
        all(
            any(may_be_one_team(one, other, league) for one in ours for other in theirs)
            for ours, theirs in zip(_names(game), _names(listed)[::way], strict=True)
        )
        for way in (1, -1)
    )

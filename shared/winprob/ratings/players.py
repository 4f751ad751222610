"""Each player's worth as a starter and at the line, through time, under whatever feeds call them."""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from winprob.game.plays import Player
from winprob.game.rated import full_name, id_key, short_name
from winprob.ratings.box_score import PlayerLine, may_be_one_name
from winprob.ratings.tuning import Worth

ON_A_ROSTER_DAYS = 400
_ROSTER_SPAN_DAYS = 64

_MINUTES_KEPT, _BOX_KEPT, _STARTS_KEPT = 0.983, 0.99, 0.7  # From one game to the next.
_NEWCOMER_GAMES, _NEWCOMER_MINUTES = 4, 3  # As if they had already played so many games, of so many minutes.
_PRODUCTION_MINUTES, _PLUS_MINUS_MINUTES = 150, 800  # At the usual rate, added to a player's own.
_YEAR_KEPT = 0.7  # Of a player's worth, for each year away after the first, and of old free throws.
_FREE_THROWS = 28  # At the league's rate, added to a player's own: true rates vary by about 8 points.
_LEAGUE_RATE, _LEAGUE_FREE_THROWS, _LEAGUE_MEMORY = 0.73, 200, 50_000


class Sums(Struct, array_like=True, gc=False):
    """Over a player's games, with the older ones counting for less."""

    games: float = 0.0
    recent_minutes: float = 0.0
    minutes: float = 0.0
    production: float = 0.0
    plus_minus: float = 0.0
    free_throws: float = 0.0
    extra_makes: float = 0.0  # Beyond the league's rate.
    starts: float = 0.0  # Their share of the last few games.

    def worth(self, worth: Worth) -> float:
        minutes = (self.recent_minutes + _NEWCOMER_GAMES * _NEWCOMER_MINUTES) / (self.games + _NEWCOMER_GAMES)
        rate = (self.production - worth.usual_rate * self.minutes) / (self.minutes + _PRODUCTION_MINUTES)
        plus_minus = self.plus_minus / (self.minutes + _PLUS_MINUS_MINUTES)
        box = rate * (worth.production * minutes + worth.rate) + worth.plus_minus * plus_minus
        return worth.minute * minutes + box + worth.regular * self.starts - worth.average


class Career(Struct, array_like=True):
    """The lists have an item for each day on which the player's figures were noted, after the games."""

    ids: dict[str, int]  # Each with the day on which it was first seen.
    names: dict[str, int]  # As `full_name` writes them.
    sums: Sums
    days: list[int] = []
    teams: list[int] = []
    worths: list[int] = []  # In hundredths of a point.
    edges: list[int] = []  # In thousandths.

    def before(self, day: int) -> int:
        """The index of the last note before `day`, or -1."""
        return bisect_left(self.days, day) - 1


class SavedPlayers(Struct, array_like=True):
    careers: list[Career] = []
    free_throws_made: float = _LEAGUE_RATE * _LEAGUE_FREE_THROWS
    free_throws_tried: float = _LEAGUE_FREE_THROWS


def kept_after(days: int) -> float:
    return 1.0 if days <= 365 else float(_YEAR_KEPT ** (days / 365 - 1))


class Players:
    """Every question names a day, and is answered from the days before it alone."""

    def __init__(self, saved: SavedPlayers, worth: Worth | None) -> None:
        self.saved = saved
        self._worth = worth
        self._by_id: defaultdict[str, list[Career]] = defaultdict(list)
        self._by_short_name: defaultdict[str, dict[int, Career]] = defaultdict(dict)
        self._by_team: defaultdict[int, dict[int, Career]] = defaultdict(dict)
        self._keys: dict[int, tuple[int, int, Sequence[str]]] = {}
        self._rosters: defaultdict[int, dict[int, list[Career]]] = defaultdict(dict)
        for career in saved.careers:
            for player_id in career.ids:
                self._by_id[player_id].append(career)
            for name in career.names:
                self._by_short_name[short_name(name)][id(career)] = career
            for team in set(career.teams):
                self._by_team[team][id(career)] = career

    def worth_of(self, starters: Sequence[Player], team: int | None, day: int) -> float:
        """Their sum, in points. A stranger is worth what a newcomer is."""
        if self._worth is None:
            return 0.0
        return sum(
            career.worths[last] / 100 * kept_after(day - career.days[last])
            if career and (last := career.before(day)) >= 0
            else Sums().worth(self._worth)
            for career in self._find_all(starters, team, day)
        )

    def edges(self, teams: Sequence[tuple[int | None, Sequence[Player]]], day: int) -> dict[str, float]:
        """For `Rated.shooters`: of whoever last played for these teams, or starts for them now."""
        careers: dict[int, tuple[Career, int]] = {}
        for team, starters in teams:
            for career in filter(None, self._find_all(starters, team, day)):
                careers[id(career)] = career, career.before(day)
            for career in self._lately_on(team, day) if team is not None else ():
                last = career.before(day)
                if last >= 0 and career.teams[last] == team and day - career.days[last] <= ON_A_ROSTER_DAYS:
                    careers[id(career)] = career, last
        edges: dict[str, float] = {}
        for career, last in careers.values():
            edge = career.edges[last] / 1000
            for name in self._keys_of(career, day):
                edges[name] = 0.0 if name in edges else edge  # A name that two answer to says nothing.
        return edges

    def _lately_on(self, team: int, day: int) -> list[Career]:
        """Whoever can be on its roster at about that day. Most who ever played for it have long gone."""
        first, rosters = day - day % _ROSTER_SPAN_DAYS, self._rosters[team]
        if first not in rosters:
            since, until = first - ON_A_ROSTER_DAYS, first + _ROSTER_SPAN_DAYS
            rosters[first] = [
                career
                for career in self._by_team[team].values()
                if career.days[-1] >= since
                and team in career.teams[career.before(since) + 1 : career.before(until) + 1]
            ]
        return rosters[first]

    def _keys_of(self, career: Career, day: int) -> Sequence[str]:
        """They hold from the day after one was first seen, through the day on which the next was."""
        after, through, keys = self._keys.get(id(career)) or (0, 0, ())
        if not after < day <= through:
            names, seen = _known(career.names, day), [*career.ids.values(), *career.names.values()]
            keys = [*dict.fromkeys([*map(id_key, _known(career.ids, day)), *names, *map(short_name, names)])]
            after = max((first for first in seen if first < day), default=0)
            through = min((first for first in seen if first >= day), default=sys.maxsize)
            self._keys[id(career)] = after, through, keys
        return keys

    def learn(self, lines: Sequence[PlayerLine], team: int, day: int) -> None:
        saved = self.saved
        self._rosters.pop(team, None)
        league_rate = saved.free_throws_made / saved.free_throws_tried
        for line, found in zip(lines, self._find_all(lines, team, day + 1), strict=True):
            career = self._named(found, line, day)
            sums = career.sums
            if line.minutes:
                sums.starts += (1 - _STARTS_KEPT) * (line.started - sums.starts)
                sums.games = sums.games * _MINUTES_KEPT + 1
                sums.recent_minutes = sums.recent_minutes * _MINUTES_KEPT + line.minutes
                sums.minutes = sums.minutes * _BOX_KEPT + line.minutes
                sums.production = sums.production * _BOX_KEPT + line.production
                sums.plus_minus = sums.plus_minus * _BOX_KEPT + line.plus_minus
            kept = _YEAR_KEPT ** ((day - career.days[-1]) / 365) if career.days else 1.0
            sums.free_throws = sums.free_throws * kept + line.free_throws_tried
            extra_makes = line.free_throws_made - league_rate * line.free_throws_tried
            sums.extra_makes = sums.extra_makes * kept + extra_makes
            career.days.append(day)
            career.teams.append(team)
            career.worths.append(round(100 * sums.worth(self._worth)) if self._worth else 0)
            career.edges.append(round(1000 * sums.extra_makes / (sums.free_throws + _FREE_THROWS)))
            self._by_team[team][id(career)] = career
        tried = sum(line.free_throws_tried for line in lines)
        kept = max(1 - tried / _LEAGUE_MEMORY, 0.5)
        saved.free_throws_made = saved.free_throws_made * kept + sum(line.free_throws_made for line in lines)
        saved.free_throws_tried = saved.free_throws_tried * kept + tried

    def _named(self, career: Career | None, line: PlayerLine, day: int) -> Career:
        if career is None:
            self.saved.careers.append(career := Career({}, {}, Sums()))
        if line.id and line.id not in career.ids:
            career.ids[line.id] = day
            self._keys.pop(id(career), None)
            self._by_id[line.id].append(career)
        if line.name and (name := full_name(line.name)) and name not in career.names:
            career.names[name] = day
            self._keys.pop(id(career), None)
            self._by_short_name[short_name(name)][id(career)] = career
        return career

    def _find_all(
        self, players: Sequence[Player | PlayerLine], team: int | None, day: int
    ) -> list[Career | None]:
        """Of one side of one game, so no two are the same person."""
        found = [self._with_id(player, team, day) for player in players]
        for place, player in enumerate(players):
            if found[place] is None and player.name:
                career = self._with_name(full_name(player.name), player.id, team, day)
                found[place] = None if any(career is other for other in found) else career
        return found

    def _with_id(self, player: Player | PlayerLine, team: int | None, day: int) -> Career | None:
        """Feeds number players each in their own way, so the name or the team must bear the id out."""
        name = full_name(player.name or "")
        for career in self._by_id.get(player.id, ()) if player.id else ():
            if career.ids[player.id or ""] < day and (
                career.names.get(name, day) < day
                or career.teams[career.before(day)] == team
                or (self._worth and not name)
                or any(may_be_one_name(name, own) for own in _known(career.names, day))
            ):
                return career
        return None

    def _with_name(self, name: str, player_id: str | None, team: int | None, day: int) -> Career | None:
        """A team-mate who answers to it. Else, in a league that rates its players, whoever alone does."""
        ever_on_the_team = self._by_team.get(-1 if team is None else team, {})
        namesakes = [
            career
            for key, career in self._by_short_name.get(short_name(name), {}).items()
            if (self._worth or key in ever_on_the_team)
            and any(may_be_one_name(name, own) for own in _known(career.names, day))
            and day - career.days[career.before(day)] <= 2 * ON_A_ROSTER_DAYS
        ]
        fitting = [career for career in namesakes if career.teams[career.before(day)] == team]
        if not fitting and self._worth and not (player_id and name == short_name(name)):
            fitting = namesakes
        if len(fitting) > 1:
            fitting = [career for career in fitting if career.names.get(name, day) < day]
        return fitting[0] if len(fitting) == 1 else None


def _known(since: dict[str, int], day: int) -> list[str]:
    return [text for text, first in since.items() if first < day]

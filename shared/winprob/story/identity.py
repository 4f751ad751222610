"""Who is who across games, when some have ids and some only names."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from winprob.game.rated import full_name, short_name
from winprob.game.rules import League
from winprob.game.teams import letters_of, teams_of
from winprob.story.roster import is_short_for

_SETTLED_GAMES = 5  # With fewer, two namesakes' dates may miss each other by chance.


class Spell(NamedTuple):
    """The games that were played for one team under one id and name."""

    league: League
    player_id: str | None
    player: str
    team: str | None
    games: int
    first: datetime.date | None
    last: datetime.date | None


def same_players(spells: Sequence[Spell]) -> list[list[Spell]]:
    """Each player's spells."""
    by_id: dict[tuple[League, str], list[list[Spell]]] = defaultdict(list)
    on_team: dict[tuple[League, str | None, str], list[list[Spell]]] = defaultdict(list)
    players: list[list[Spell]] = []
    for spell in sorted(spells, key=_surest_first):
        name = full_name(spell.player)
        namesakes = on_team[spell.league, spell.team, name.rpartition(" ")[2]]
        if spell.player_id:
            holders = by_id[spell.league, spell.player_id]
            found = [own for own in holders if any(_keeps_id(spell, other) for other in own)][:1]
        else:
            holders = []
            found = [own for own in namesakes if any(_answers_to(spell, other) for other in own)]
        if len(found) == 1:
            own = found[0]
        else:
            players.append(own := [])
            holders.append(own)
        own.append(spell)
        if not any(own is other for other in namesakes):
            namesakes.append(own)
    return _with_trades(_across_providers(players))


def _surest_first(spell: Spell) -> tuple[object, ...]:
    return not spell.player_id, -len(full_name(spell.player)), spell.player, spell.team or "", spell.player_id


def _keeps_id(spell: Spell, other: Spell) -> bool:
    """Some feeds' ids are shirt numbers, which pass to players with quite other names."""
    if f"#{spell.player_id}" in (spell.player, other.player) or spell.player == other.player:
        return True
    shared = set(full_name(spell.player).split()) & set(full_name(other.player).split())
    return any(len(word) > 1 or spell.team == other.team for word in shared)


def _answers_to(spell: Spell, other: Spell) -> bool:
    name = full_name(spell.player)
    if name == full_name(other.player):
        return bool(name) or spell.player == other.player
    return is_short_for(spell.player, other.player) and bool(other.player_id or name == short_name(name))


def _across_providers(players: list[list[Spell]]) -> list[list[Spell]]:
    """Providers have their own ids, so a whole name on a team is one player, unless both played at once."""
    holders: dict[tuple[League, str, str], list[Spell]] = {}
    for own in players:
        for other in [holders[key] for key in _whole_names(own) if key in holders]:
            if _days(own).isdisjoint(_days(other)):
                own += other
                other.clear()
        holders |= dict.fromkeys(_whole_names(own), own)
    return list(filter(None, players))


def _whole_names(spells: list[Spell]) -> list[tuple[League, str, str]]:
    """Not "J. Williams", "Jal. Williams" or "Williams", which teammates may share."""
    return [
        (spell.league, spell.team, letters_of(spell.player))
        for spell in spells
        if spell.player_id and spell.team and re.match(r"[^\s.]{2,} \S", spell.player)
    ]


def _days(spells: list[Spell]) -> set[datetime.date | None]:
    """Some of those on which they played."""
    return {day for spell in spells for day in (spell.first, spell.last)}


def _with_trades(players: list[list[Spell]]) -> list[list[Spell]]:
    """Without ids, a name that leaves one of a league's listed teams and turns up on another has moved."""
    by_name: dict[tuple[League, str], list[list[Spell]]] = defaultdict(list)
    joined = []
    for own in players:
        if own[0].player_id or not teams_of(own[0].league):
            joined.append(own)
        else:
            by_name[own[0].league, full_name(own[0].player)].append(own)
    for namesakes in by_name.values():
        has_moved = _follow_each_other(namesakes)
        joined += [[spell for own in namesakes for spell in own]] if has_moved else namesakes
    return joined


def _follow_each_other(namesakes: list[list[Spell]]) -> bool:
    spans = []
    for own in namesakes:
        dates = [date for spell in own for date in (spell.first, spell.last) if date]
        if not dates or sum(spell.games for spell in own) < _SETTLED_GAMES:
            return False
        spans.append((min(dates), max(dates)))
    return all(earlier[1] < later[0] for earlier, later in pairwise(sorted(spans)))

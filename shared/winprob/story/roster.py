"""Who is who in one game. A feed may give a player's id on one row, and only a surname on the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from winprob.game.details import Details
from winprob.game.plays import Kind, Play, Player, Side
from winprob.game.rated import full_name
from winprob.ratings.box_score import may_be_one_name

ON_COURT: frozenset[Kind] = frozenset({"shot", "free_throw", "rebound", "turnover", "steal", "block", "foul"})
OTHER_SIDE: dict[Side, Side] = {"home": "away", "away": "home"}


@dataclass(eq=False, slots=True)
class Person:
    side: Side
    id: str | None
    name: str | None


def best_name(*names: str | None) -> str | None:
    """The fullest, and then the one that has kept its accents.

    Example:
        >>> best_name("N. Jokić", None, "Nikola Jokic", "Nikola Jokić", "Jokić")
        'Nikola Jokić'
    """
    return max(
        filter(None, names), key=lambda name: (len(full_name(name)), len(name.encode()), name), default=None
    )


def is_short_for(name: str, other: str) -> bool:
    """Whether the player called `other` may be written so. A surname alone can be several words.

    Example:
        >>> is_short_for("da Silva", "T. da Silva"), is_short_for("Jay. Williams", "Jalen Williams")
        (True, False)
    """
    return name == other or may_be_one_name(name, other) or full_name(other).endswith(f" {full_name(name)}")


class Roster:
    def __init__(self, details: Details, plays: Sequence[Play]) -> None:
        self._people: list[Person] = []
        self._known: dict[tuple[Side, str | None, str | None], Person] = {}
        # Those with ids go first, so that a name alone finds its owner.
        for named in sorted(dict.fromkeys(_named(details, plays)), key=lambda named: named[1] is None):
            if named[1] or named[2]:
                self._known[named] = self._enrol(*named)

    def actor(self, play: Play) -> Person | None:
        """None for a team, a coach or an official."""
        return self._known.get((play.team, play.player_id, play.player)) if play.team else None

    def find(self, side: Side, player: Player | None, but: Person | None = None) -> Person | None:
        """A second player on a row, who is not `but`. None if two of the side answer to the name."""
        if player is None or not (player.id or player.name):
            return None
        if player.id:
            if (named := (side, player.id, player.name)) not in self._known:
                self._known[named] = self._enrol(*named)
            return self._known[named]
        if (known := self._known.get((side, None, player.name))) and known is not but:
            return known
        matches = self._answering(side, player.name or "")
        if not matches:
            return self._enrol(side, None, player.name)
        others = [person for person in matches if person is not but] or matches
        return others[0] if len(others) == 1 else None

    def _answering(self, side: Side, name: str) -> list[Person]:
        own = [person for person in self._people if person.side == side and person.name]
        return [one for one in own if is_short_for(name, one.name or "")]

    def _enrol(self, side: Side, player_id: str | None, name: str | None) -> Person:
        if player_id:
            same = [person for person in self._people if (person.side, person.id) == (side, player_id)]
        else:  # Without ids, Chris and Christian Smith are two players.
            alike = self._answering(side, name or "")
            same = [one for one in alike if one.id or full_name(one.name or "") == full_name(name or "")]
        if len(same) != 1:
            self._people.append(person := Person(side, player_id, name))
            return person
        same[0].name = best_name(same[0].name, name)
        return same[0]


def _named(details: Details, plays: Sequence[Play]) -> Iterator[tuple[Side, str | None, str | None]]:
    for play in plays:
        if play.team is None:
            continue
        if play.kind == "substitution":
            for player in filter(None, (play.entering, play.leaving, *play.lineup)):
                yield play.team, player.id, player.name
        elif play.kind in ON_COURT and (play.kind, play.foul) != ("foul", "technical"):  # Coaches get those.
            yield play.team, play.player_id, play.player
    if details.starters:
        for side in OTHER_SIDE:
            yield from ((side, player.id, player.name) for player in getattr(details.starters, side))

"""Whose each play's value is. No part of it is given twice, so credits add up to the game's change."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final, Literal, NamedTuple

from winprob.game.details import Details
from winprob.game.plays import NO_EFFECT, Play, Player
from winprob.story.roster import OTHER_SIDE, Person, Roster
from winprob.story.values import Values

CreditKind = Literal[
    "shots",
    "fouls_drawn",
    "free_throws",
    "turnovers",
    "assists",
    "rebounds",
    "steals",
    "blocks",
    "charges",
    "fouls",
]

# Conventions, since no feed says who deserved what.
ASSIST: Final = 1 / 4
DEFENDER: Final = 1 / 2  # Of a stolen ball, a blocked shot or a charge. The attacker is charged the rest.
REBOUNDER: Final = 1 / 3  # The rest is the team's: nobody is charged for a rebound that they did not get.

_NEAR_ROWS: Final = 3  # Two rows of one play are no further apart, leaving out those that change nothing.
_NEAR_S: Final = 10.0  # Some scorers' clocks run on while they type.


class Credit(NamedTuple):
    row: int
    person: Person
    kind: CreditKind
    wpa: float  # For the player's own side.
    at_average: float  # The same at average leverage.


Share = tuple[Person | None, CreditKind, float]


def credits_of(details: Details, plays: Sequence[Play], values: Values) -> list[Credit]:
    """In the order of the plays. A share whose player the feed does not name is left out."""
    sharing, credits = _Sharing(details, plays), []
    added, at_average = list(values.added), list(values.at_average)
    for main, second in sharing.second_row.items():
        added[main] += added[second]
        at_average[main] += at_average[second]
    for row in range(len(plays)):
        for person, kind, share in sharing.shares(row):
            if person:
                own = share if person.side == "home" else -share
                credits.append(Credit(row, person, kind, own * added[row], own * at_average[row]))
    return credits


class _Sharing:
    def __init__(self, details: Details, plays: Sequence[Play]) -> None:
        self._plays = plays
        self._roster = Roster(details, plays)
        self.second_row: dict[int, int] = {}  # A miss's block, and a turnover's steal or offensive foul.
        for row, play in enumerate(plays):
            if play.team and (is_main := _MAIN_ROWS.get(play.kind)):
                for other in self._near(row):
                    if other not in self.second_row and is_main(play, plays[other]):
                        self.second_row[other] = row
                        break
        self._seconds = set(self.second_row.values())

    def shares(self, row: int) -> Sequence[Share]:
        play, roster = self._plays[row], self._roster
        if play.team is None or row in self._seconds:
            return ()
        actor, opponents = roster.actor(play), OTHER_SIDE[play.team]
        second = self._plays[self.second_row[row]] if row in self.second_row else None

        def defender(named: Player | None) -> Person | None:
            return (second and roster.actor(second)) or roster.find(opponents, named)

        match play.kind:
            case "shot" if play.points:
                passer = roster.find(play.team, play.assisted_by, but=actor)
                return _split(actor, "shots", passer, "assists", ASSIST)
            case "shot":
                return _split(actor, "shots", defender(play.blocked_by), "blocks", DEFENDER)
            case "turnover" if second and second.kind == "foul":
                offender, fouled = actor or roster.actor(second), roster.find(opponents, second.fouled)
                return _split(offender, "turnovers", fouled, "charges", DEFENDER)
            case "turnover":
                return _split(actor, "turnovers", defender(play.stolen_by), "steals", DEFENDER)
            case "steal":
                return [(actor, "steals", DEFENDER)]
            case "free_throw":
                return [(actor, "free_throws", 1)]
            case "rebound":
                return [(actor, "rebounds", REBOUNDER)]
            case "foul" if play.foul == "offensive":
                return _split(actor, "turnovers", roster.find(opponents, play.fouled), "charges", DEFENDER)
            case "foul":
                fouled = self._fouled(row)
                return [(fouled, "fouls_drawn", 1) if fouled else (actor, "fouls", 1)]
        return ()

    def _fouled(self, row: int) -> Person | None:
        """Whom the foul names, or else whoever goes to the line for it."""
        foul = self._plays[row]
        if foul.foul in ("technical", "double") or foul.team is None:
            return None
        if named := self._roster.find(OTHER_SIDE[foul.team], foul.fouled):
            return named
        for play in map(self._plays.__getitem__, self._along(row, 1)):
            if play.foul != "technical" and play.kind != "rebound":
                is_for_it = play.kind == "free_throw" and play.team != foul.team
                return self._roster.actor(play) if is_for_it else None
        return None

    def _near(self, row: int) -> list[int]:
        """The nearest in time first, and then the nearest in the list, the earlier before the later."""
        plays, clock = self._plays, self._plays[row].clock
        rows = [*self._along(row, -1), *self._along(row, 1)]
        return sorted(rows, key=lambda other: (abs(plays[other].clock - clock), abs(other - row)))

    def _along(self, row: int, step: int) -> Iterator[int]:
        own, found = self._plays[row], 0
        while found < _NEAR_ROWS and 0 <= (row := row + step) < len(self._plays):
            play = self._plays[row]
            if play.period != own.period or abs(play.clock - own.clock) > _NEAR_S:
                return
            if play.kind not in NO_EFFECT:
                found += 1
                yield row


def _split(
    actor: Person | None, kind: CreditKind, other: Person | None, other_kind: CreditKind, share: float
) -> Sequence[Share]:
    return [(actor, kind, 1 - share), (other, other_kind, share)] if other else [(actor, kind, 1)]


def _is_blocked(block: Play, shot: Play) -> bool:
    return shot.kind == "shot" and not shot.points and shot.team != block.team


def _is_stolen(steal: Play, turnover: Play) -> bool:
    return turnover.kind == "turnover" and turnover.team != steal.team


def _is_lost_by(foul: Play, turnover: Play) -> bool:
    """College feeds do not say that a foul was offensive, but give its maker a turnover there and then."""
    if turnover.kind != "turnover" or turnover.team != foul.team:
        return False
    is_alike = turnover.player == foul.player and abs(turnover.clock - foul.clock) <= 1
    return foul.foul == "offensive" or (foul.foul is None and is_alike)


_MAIN_ROWS: dict[str, Callable[[Play, Play], bool]] = {
    "block": _is_blocked,
    "steal": _is_stolen,
    "foul": _is_lost_by,
}

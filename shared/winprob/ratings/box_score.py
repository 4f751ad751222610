"""What each player did in a game, and who started it, from its plays."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from winprob.game.details import Details, Starters
from winprob.game.plays import MAX_LINEUP, NO_EFFECT, Play, Player, Side
from winprob.game.rated import full_name
from winprob.game.rules import Rules

# Roughly what each is worth in points, beside the points scored.
_SHOT, _FREE_THROW, _ASSIST, _STEAL, _BLOCK = -0.7, -0.4, 0.7, 1.0, 0.7
_WORTH = {"rebound": 0.4, "turnover": -1.0, "foul": -0.4, "steal": _STEAL, "block": _BLOCK}
_ON_COURT = frozenset({"shot", "free_throw", *_WORTH})
_NOT_PLAY = NO_EFFECT | {"period_start", "score"}
_OTHER: dict[Side, Side] = {"home": "away", "away": "home"}


class PlayerLine(Struct, array_like=True, omit_defaults=True, gc=False):
    """One player's game."""

    side: Side
    id: str | None
    name: str | None
    free_throws_made: int = 0
    free_throws_tried: int = 0
    minutes: float = 0.0
    production: float = 0.0  # The box score, summed in points.
    plus_minus: int = 0
    started: bool = False


def free_throw_lines(plays: Iterable[Play]) -> list[PlayerLine]:
    """A line for each player who took a free throw, with only those counted."""
    lines: dict[tuple[Side, str | None], PlayerLine] = {}
    for play in [play for play in plays if play.kind == "free_throw"]:
        if play.team and (who := play.player_id or play.player):
            line = lines.setdefault((play.team, who), PlayerLine(play.team, play.player_id, play.player))
            line.free_throws_made += play.points > 0
            line.free_throws_tried += 1
    return list(lines.values())


def player_lines(plays: Sequence[Play], rules: Rules) -> list[PlayerLine]:
    """Every player's whole line. Plays that name no substitute say nothing of minutes."""
    if not any(play.leaving or play.lineup for play in plays):
        return free_throw_lines(plays)
    box = _BoxScore(plays)
    for period, own in groupby(plays, attrgetter("period")):
        box.add_period(own, period, rules.period_length(period))
    return [line for line in box.lines if line.minutes or line.free_throws_tried or line.started]


def is_before_the_tip(play: Play, rules: Rules) -> bool:
    """As line-ups are, and a scoreboard that has only been switched on."""
    is_quiet = play.kind in _NOT_PLAY and not (play.home_score or play.away_score)
    return is_quiet and play.period == 1 and play.clock >= rules.period_s


def _announced(plays: Sequence[Play], rules: Rules) -> Starters:
    at_the_tip = takewhile(lambda play: is_before_the_tip(play, rules), plays)
    listed = {play.team: play.lineup for play in at_the_tip if play.lineup}
    return Starters(listed.get("home", ()), listed.get("away", ()))


def as_at_the_tip(details: Details, plays: Sequence[Play]) -> Details:
    """With the starters that a live feed has announced by the tip, even if that is none.

    So they are never derived from its later plays, and its saved documents score as it did live.
    """
    if details.starters is not None or not any(play.leaving or play.lineup for play in plays):
        return details
    return replace(details, starters=_announced(plays, details.rules))


def starters_of(plays: Sequence[Play], rules: Rules) -> Starters:
    """Those announced, or else whoever acts or leaves in a finished first period before entering."""
    announced = _announced(plays, rules)
    if announced.home or announced.away or not is_from_the_tip(plays, rules) or plays[-1].period == 1:
        return announced
    return starters_in(player_lines(list(takewhile(lambda play: play.period == 1, plays)), rules))


def starters_in(lines: Sequence[PlayerLine]) -> Starters:
    started = [line for line in lines if line.started]
    return Starters(
        *(tuple(Player(one.name, one.id) for one in started if one.side == side) for side in _OTHER)
    )


def is_from_the_tip(plays: Sequence[Play], rules: Rules) -> bool:
    return bool(plays) and rules.elapsed(plays[0].period, plays[0].clock) <= 2 * rules.last_possession_s


@lru_cache(maxsize=16384)
def may_be_one_name(name: str, other: str) -> bool:
    """Whether the surnames are the same, and either first name is missing or begins the other."""
    ours, theirs = full_name(name).split(), full_name(other).split()
    if not ours or ours[-1:] != theirs[-1:]:
        return False
    return min(len(ours), len(theirs)) < 2 or ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])


class _BoxScore:
    def __init__(self, plays: Sequence[Play]) -> None:
        self.lines: list[PlayerLine] = []
        self._by_id: dict[str, int] = {}
        self._by_name: dict[tuple[Side, str], int | None] = {}
        self._margin = 0
        self._on: dict[int, tuple[float, int]] = {}  # The clock and the margin when each came on.
        self._seen: set[int] = set()  # In this period.
        self._opening = (0.0, 0)
        self._is_first = True
        self._kinds = set(map(attrgetter("kind"), plays))  # A steal or a block may have a row of its own.
        # Those with ids go first, so that a bare surname finds its owner.
        named = dict.fromkeys(map(attrgetter("team", "player_id", "player"), plays))
        for play in [play for play in plays if play.kind == "substitution"]:
            for player in filter(None, (play.entering, play.leaving, *play.lineup)):
                named[play.team, player.id, player.name] = None
        for side, player_id, name in named:
            if side and player_id and name:
                self._find(side, player_id, name)

    def add_period(self, plays: Iterable[Play], period: int, length: float) -> None:
        self._opening, self._seen, self._is_first = (length, self._margin), set(), period == 1
        for play in plays:
            if (side := play.team) is None:
                continue
            if play.kind == "substitution":
                self._substitute(play, side)
            elif play.kind in _ON_COURT:
                self._count(play, side)
        for index in list(self._on):
            self._leave(index, 0.0)

    def _count(self, play: Play, side: Side) -> None:
        is_playing = play.foul != "technical" or play.kind != "foul"  # The bench can be given one.
        if is_playing and (line := self._acting(side, play.player_id, play.player)):
            if play.kind == "shot":
                line.production += play.points + _SHOT
            elif play.kind == "free_throw":
                line.production += play.points + _FREE_THROW
                line.free_throws_made += play.points > 0
                line.free_throws_tried += 1
            else:
                line.production += _WORTH[play.kind]
        if play.assisted_by:
            self._credit(side, play.assisted_by, _ASSIST)
        elif play.stolen_by:
            self._credit(_OTHER[side], play.stolen_by, _STEAL * ("steal" not in self._kinds))
        elif play.blocked_by:
            self._credit(_OTHER[side], play.blocked_by, _BLOCK * ("block" not in self._kinds))
        elif play.fouled:
            self._credit(_OTHER[side], play.fouled, 0.0)
        self._margin += play.points if side == "home" else -play.points

    def _credit(self, side: Side, player: Player, worth: float) -> None:
        if line := self._acting(side, player.id, player.name):
            line.production += worth

    def _acting(self, side: Side, player_id: str | None, name: str | None) -> PlayerLine | None:
        if (index := self._find(side, player_id, name)) is None:
            return None
        if index not in self._seen:
            self._open_with(index)
        return self.lines[index]

    def _open_with(self, index: int) -> None:
        self._seen.add(index)
        self._on[index] = self._opening
        if self._is_first:
            line = self.lines[index]
            line.started = sum(other.started for other in self.lines if other.side == line.side) < MAX_LINEUP

    def _substitute(self, play: Play, side: Side) -> None:
        entering = self._find_all(side, [play.entering] if play.entering else play.lineup)
        leaving = self._find_all(side, [play.leaving] if play.leaving else ())
        if play.lineup:
            leaving = [
                index for index in self._on if self.lines[index].side == side and index not in entering
            ]
        is_before_play = play.clock >= self._opening[0]
        for index in leaving:
            if index not in self._seen and not is_before_play:
                self._open_with(index)
            self._leave(index, play.clock)
        for index in entering:
            if index not in self._seen and is_before_play:
                self._open_with(index)
            self._seen.add(index)
            self._on.setdefault(index, (play.clock, self._margin))

    def _leave(self, index: int, clock: float) -> None:
        if since := self._on.pop(index, None):
            line = self.lines[index]
            line.minutes += max(since[0] - clock, 0) / 60
            line.plus_minus += (self._margin - since[1]) * (1 if line.side == "home" else -1)

    def _find_all(self, side: Side, players: Iterable[Player]) -> list[int]:
        found = (self._find(side, player.id, player.name) for player in players)
        return [index for index in found if index is not None]

    def _find(self, side: Side, player_id: str | None, name: str | None) -> int | None:
        """None for nobody, and for a name that two of the side answer to."""
        if player_id:
            if (index := self._by_id.get(player_id)) is None:
                index = self._by_id[player_id] = self._add(side, player_id, name)
            return index
        if not name:
            return None
        if (side, name) not in self._by_name:
            self._by_name[side, name] = self._named(side, name)
        return self._by_name[side, name]

    def _named(self, side: Side, name: str) -> int | None:
        matches = [
            index
            for index, line in enumerate(self.lines)
            if line.side == side and line.name and may_be_one_name(name, line.name)
        ]
        if not matches:
            return self._add(side, None, name)
        return matches[0] if len(matches) == 1 else None

    def _add(self, side: Side, player_id: str | None, name: str | None) -> int:
        self.lines.append(PlayerLine(side, player_id, name))
        return len(self.lines) - 1

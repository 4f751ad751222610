"""The order in which a feed's plays happened, whatever the order in which they were filed."""

from itertools import accumulate, groupby, pairwise

from msgspec.structs import replace

from winprob.game.machine import STRAY_S
from winprob.game.plays import NO_EFFECT, Play
from winprob.game.rules import Rules

# A clock is mistyped if this many plays carry on from the one before it, and all are this far behind it.
CARRIED_ON = 3
FAR_S = 60.0

_ENDS = {"period_end": 1, "game_end": 2}

Moment = tuple[int, float]  # The period, and the seconds of the game that have been played.


def in_game_order(plays: list[Play], rules: Rules, *, may_go_on: bool = False) -> list[Play]:
    """The plays by period and clock. If any has moved, each gets its new place as its `sequence`.

    Plays on one clock stay as filed, unless their scores or the rules say otherwise. In a game that
    `may_go_on`, a period's end that play has carried on from was premature, and stays where it is.
    """
    if _is_in_order(plays):
        return plays
    stated = [(play.period, rules.elapsed(play.period, play.clock)) for play in plays]
    filed, stated = (plays[::-1], stated[::-1]) if _is_newest_first(stated) else (plays, stated)
    moments = _moments(filed, stated, may_go_on)
    reached = accumulate(moments, max)
    late = {play.play_id for play, at, furthest in zip(filed, moments, reached, strict=True) if at < furthest}
    places = sorted(range(len(filed)), key=moments.__getitem__)
    ordered = [
        play
        for _, tied in groupby(places, moments.__getitem__)
        for play in _on_one_clock([filed[place] for place in tied], late)
    ]
    return [
        play if play.sequence == place else replace(play, sequence=float(place))
        for place, play in enumerate(_without_later_scores(ordered, late))
    ]


def _is_in_order(plays: list[Play]) -> bool:
    """One quick pass, since nearly every game is."""
    period, clock = 0, 0.0
    leader = None  # The last basket or end on this clock: only those can have a timely play put before them.
    for play in plays:
        if play.clock != clock or play.period != period:
            if play.period < period or (play.clock > clock and play.period == period):
                return False
            period, clock, leader = play.period, play.clock, None
        elif leader and _precedes(play, leader):
            return False
        if play.points or play.kind in _ENDS:
            leader = play
    return True


def _is_newest_first(stated: list[Moment]) -> bool:
    steps = list(pairwise(stated))
    return sum(after < before for before, after in steps) > 2 * sum(after > before for before, after in steps)


def _moments(plays: list[Play], stated: list[Moment], may_go_on: bool) -> list[Moment]:
    """When each play happened. One that was filed before its clock had come stays where the game was."""
    moments = list(stated)
    open_period = max(moments)[0] if may_go_on and all(play.kind != "game_end" for play in plays) else None
    reached = moments[0]
    for place, play in enumerate(plays[1:], 1):
        if play.kind in _ENDS:
            is_early = play.period == open_period and any(
                stated[k] >= reached and _resumes(plays[k], play) for k in range(place + 1, len(plays))
            )
        else:
            is_early = (
                moments[place][1] - reached[1] > FAR_S
                and sum(
                    _carries_on(stated[k], stated[place], reached) and not _has_lower_score(plays[k], play)
                    for k in range(place + 1, min(place + 1 + CARRIED_ON, len(plays)))
                )
                == CARRIED_ON
            )
        if is_early:
            moments[place] = reached
        reached = max(reached, moments[place])
    return moments


def _carries_on(at: Moment, suspect: Moment, reached: Moment) -> bool:
    """Whether a play goes on from where the game was, as if the suspect's clock had not been reached."""
    return reached <= at and at[1] < suspect[1] - FAR_S


def _resumes(play: Play, end: Play) -> bool:
    """Whether a play that was filed after a period's end came after it, for all that can be told."""
    counted = play.points and _total(play) is not None and _total(play) == _total(end)
    return play.kind not in NO_EFFECT and play.clock > STRAY_S and not counted


def _on_one_clock(tied: list[Play], late: set[str]) -> list[Play]:
    if len(tied) == 1:
        return tied
    ordered: list[Play] = []
    for play in tied:
        precedes = _precedes_if_late if play.play_id in late else _precedes
        ordered.insert(
            next((k for k, other in enumerate(ordered) if precedes(play, other)), len(ordered)), play
        )
    return ordered


def _precedes(play: Play, other: Play) -> bool:
    """Whether `play` happened before `other`, which was filed before it on the same clock."""
    if other.kind in _ENDS:
        is_played = play.kind not in NO_EFFECT and play.clock == other.clock
        return is_played and _ENDS.get(play.kind, 0) < _ENDS[other.kind]
    return other.points > 0 and play.kind not in _ENDS and _has_lower_score(play, other)


def _precedes_if_late(play: Play, other: Play) -> bool:
    """As `_precedes`, for a play whose place in the file says nothing."""
    if other.kind in _ENDS or play.kind in _ENDS:
        return _ENDS.get(play.kind, 0) < _ENDS.get(other.kind, 0)
    own, others = _total(play), _total(other)
    if own is not None and others is not None and (own != others or play.points or other.points):
        return own - play.points < others
    match play.kind, other.kind:
        case "period_start", _:
            return other.kind not in NO_EFFECT
        case "free_throw", "free_throw":
            return play.team == other.team and 0 < play.attempt < other.attempt
        case "shot", "foul":
            return play.points > 0 and play.team != other.team
        case "foul", "free_throw":
            return play.team != other.team
        case ("shot", "rebound") | ("free_throw", "rebound"):
            return not play.points
    return (play.kind, other.kind) in (("turnover", "steal"), ("foul", "turnover"))


def _without_later_scores(plays: list[Play], late: set[str]) -> list[Play]:
    """A late play can state the score of the moment when it was filed."""
    kept = []
    next_total = None
    for play in reversed(plays):
        total = _total(play)
        if total is not None and next_total is not None and total > next_total and play.play_id in late:
            play = replace(play, home_score=None, away_score=None)
        elif total is not None:
            next_total = total
        kept.append(play)
    return kept[::-1]


def _has_lower_score(play: Play, other: Play) -> bool:
    own, others = _total(play), _total(other)
    return own is not None and others is not None and own < others


def _total(play: Play) -> int | None:
    """Both sides' points, as the play states them."""
    return None if play.home_score is None or play.away_score is None else play.home_score + play.away_score

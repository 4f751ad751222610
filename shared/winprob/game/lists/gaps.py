"""Rows of a polled document that could not be read, which must not be taken for deleted plays."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from winprob.game.plays import Play

NEAR = 2  # How far a row can move between two polls, as plays before it come and go.


class UnreadableRow(Struct, frozen=True, array_like=True, gc=False):
    place: int  # Among the document's rows.
    play_id: str | None  # None if even that was unreadable.


def filled(plays: list[Play], gaps: Sequence[UnreadableRow], held: Sequence[Play]) -> list[Play]:
    """`plays`, and in its old place each play of `held` that a gap stands for."""
    if not gaps:
        return plays
    listed, named = {play.play_id for play in plays}, {gap.play_id for gap in gaps}
    nameless = {gap.place + step for gap in gaps if not gap.play_id for step in range(-NEAR, NEAR + 1)}
    after: defaultdict[str, list[Play]] = defaultdict(list)
    last_listed = ""
    for place, play in enumerate(held):
        if play.play_id in listed:
            last_listed = play.play_id
        elif play.play_id in named or place in nameless:
            # Its points still count, but the score that it stated may have been corrected since.
            after[last_listed].append(replace(play, home_score=None, away_score=None))
    whole = after[""] + [each for play in plays for each in (play, *after[play.play_id])]
    return [replace(play, sequence=float(place)) for place, play in enumerate(whole)]

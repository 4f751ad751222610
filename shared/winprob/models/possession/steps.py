"""The plays of real games that change the state, each between two states."""

from typing import NamedTuple

import numpy as np

from winprob.game.rules import Rules
from winprob.models.history import FOULS, KINDS, TrainingGames
from winprob.models.states import Floats, Ints, Mask, States


class Steps(NamedTuple):
    """The plays that can change the state, each with the state on either side of it."""

    before: States
    after: States
    kind: Ints
    foul: Ints
    game: Ints
    seasons_ago: Floats  # From the season to be forecast, which is the one after the last.
    rules: Rules


def steps_of(history: TrainingGames) -> Steps:
    rows = np.flatnonzero(history.has_effect()[1:] & (np.diff(history.game) == 0)) + 1
    return Steps(
        history.states[rows - 1],
        history.states[rows],
        history.kind[rows],
        history.foul[rows],
        history.game[rows],
        np.minimum(history.season.max() + 1 - history.season[rows], 20).astype(np.float64),
        history.rules,
    )


def free_throws_after(steps: Steps) -> Ints:
    """How many free throws come next, up to three, whatever timeouts there are among them."""
    rows = np.flatnonzero(steps.kind != KINDS["timeout"])
    is_one = ((steps.kind == KINDS["free_throw"]) & (steps.foul != FOULS["technical"]))[rows]
    in_a_row = np.logical_and.accumulate([np.roll(is_one, -ahead) for ahead in (1, 2, 3)])
    count = np.zeros(len(steps.kind), np.intp)
    count[rows] = in_a_row.sum(axis=0)
    return count


def unsure_fouls(steps: Steps) -> tuple[Mask, Mask]:
    """The fouls of unstated kind whose free throws show what it was, and of those the ones on a shot."""
    after, shots = steps.after, free_throws_after(steps)
    unsure = (steps.kind == KINDS["foul"]) & (after.unsure_foul > 0)
    is_missed = (steps.kind == KINDS["free_throw"]) & (after.margin == steps.before.margin)
    first_missed = (shots > 0) & np.roll(is_missed, -1)
    is_shown = unsure & ((after.one_and_one == 0) | first_missed)
    return is_shown, is_shown & (shots > after.one_and_one)

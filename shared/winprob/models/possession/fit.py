"""Fitting the process on real games, and solving it into a table."""

from collections.abc import Callable
from typing import Final

import numpy as np

from winprob.errors import InputError
from winprob.game.rules import PERIODS
from winprob.models.history import History
from winprob.models.interstitial import Rates
from winprob.models.parameters import Header, Parameters
from winprob.models.possession import network
from winprob.models.possession.chances import (
    Observed,
    observe_chances,
    observe_rates,
    observe_rebound_seconds,
    steps_of,
)
from winprob.models.possession.process import (
    DRIFT_TERMS,
    ENDGAME_S,
    LAST_MINUTE_S,
    LONGEST_S,
    Ending,
    Process,
    drift_terms,
    duration_inputs,
    ending_inputs,
    ending_worth,
)
from winprob.models.possession.solve import EDGE, EDGES, TIPS, solve
from winprob.models.possession.table import pack, z_of
from winprob.models.states import Floats

HALF_LIFE_SEASONS: Final = 4.0
RATES_HALF_LIFE_SEASONS: Final = 1.0
ORDINARY_CHANCES: Final = 400_000  # Most chances are alike, so a sample teaches the networks as much.
EPOCHS: Final = 12
DRIFT_RIDGE: Final = 100.0
BLOCK: Final = 100_000


def fit(history: History, seed: int, progress: Callable[[str], None]) -> Parameters:
    process = fit_process(history, np.random.default_rng(seed), progress)
    table = pack(*table_terms(solve(process, progress)))
    return Parameters(Header("possession", process.rates), process.arrays() | table)


def table_terms(values: Floats) -> tuple[Floats, Floats, Floats]:
    z = np.moveaxis(z_of(values), 2, -2)
    typical = z[:, 0, 1, 1]
    return z.mean(axis=-1), (typical * EDGES).mean(axis=-1) / EDGE**2, (typical * TIPS).mean(axis=-1)


def fit_process(history: History, rng: np.random.Generator, progress: Callable[[str], None]) -> Process:
    steps = steps_of(history)
    recent = 0.5 ** (steps.seasons_ago / RATES_HALF_LIFE_SEASONS)
    rates, rebound_seconds = observe_rates(steps, recent), observe_rebound_seconds(steps, recent)
    seen = observe_chances(steps)
    if not len(seen.ending):
        raise InputError("the games have no shots, turnovers or fouls to learn from")
    at = seen.at
    weight = 0.5 ** (at.seasons_ago / HALF_LIFE_SEASONS)

    ordinary = at.clock > np.where(at.period >= PERIODS, ENDGAME_S / 2, LAST_MINUTE_S)
    share = ORDINARY_CHANCES * weight / weight[ordinary].sum()
    sample = np.flatnonzero(~ordinary | (rng.random(len(weight)) < share))
    sample_weight = np.where(ordinary & (share < 1), 1, weight)
    progress(f"learning how {len(weight):,} chances end")
    endings = network.train(
        *ending_inputs(at.take(sample)), seen.ending[sample], sample_weight[sample], EPOCHS, rng
    )

    progress("learning how long they take")
    timed = sample[seen.ending[sample] != Ending.HORN]
    inputs = duration_inputs(at.take(timed), seen.ending[timed])
    durations = network.train(*inputs, seen.seconds[timed], sample_weight[timed], EPOCHS, rng)

    progress("learning what the spread and a lead do to scoring")
    return Process(rates, endings, durations, _fit_drift(seen, weight, endings, rates), rebound_seconds)


def _fit_drift(seen: Observed, weight: Floats, endings: network.Layers, rates: Rates) -> Floats:
    """The lean at which chances are worth, on average, what they really brought.

    That takes in what the process holds fixed, such as a better team's rebounds and free throws.
    """
    weight = weight * (seen.at.clock > LONGEST_S)  # Near the horn the ball has no steady worth.
    normal, target = DRIFT_RIDGE * np.eye(DRIFT_TERMS), np.zeros(DRIFT_TERMS)
    for start in range(0, len(weight), BLOCK):
        rows = slice(start, start + BLOCK)
        at = seen.at.take(rows)
        p, worth = network.predict(endings, *ending_inputs(at)), ending_worth(rates, at.to_give == 0)
        expected = (p * worth).sum(axis=1)
        variance = (p * worth**2).sum(axis=1) - expected**2
        terms = drift_terms(at)
        normal += (terms.T * (weight[rows] * variance)) @ terms
        target += terms.T @ (weight[rows] * (seen.worth[rows] - expected))
    return np.linalg.solve(normal, target).astype(np.float64)

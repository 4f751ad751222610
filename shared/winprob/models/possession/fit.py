"""Fitting the process on real games, and solving it into a table."""

from collections.abc import Callable
from typing import Final

import numpy as np

from winprob.errors import InputError
from winprob.game.rules import PERIOD_S, PERIODS, REGULATION_S
from winprob.game.state import INBOUND
from winprob.models.history import TrainingGames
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
    LONGEST_S,
    Chances,
    Ending,
    Process,
    drift_terms,
    duration_inputs,
    ending_inputs,
    ending_worth,
)
from winprob.models.possession.solve import EDGE, EDGES, TIPS, solve
from winprob.models.possession.table import KNOT_LEFT_S, pack, z_of
from winprob.models.states import Floats, Ints

HALF_LIFE_SEASONS: Final = 4.0
TACTICS_HALF_LIFE_SEASONS: Final = 8.0  # Longer, because the networks are also told the season.
ORDINARY_CHANCES: Final = 400_000
LAST_MINUTE_S: Final = 60
DECISIVE_LEAD: Final = 8
DRIFT_RIDGE: Final = 100.0
BLOCK: Final = 100_000
CAUTION: Final = 0.08  # Chosen on 2018-19 to 2023-24, each predicted from earlier seasons.


def fit(history: TrainingGames, seed: int, progress: Callable[[str], None]) -> Parameters:
    process = fit_process(history, np.random.default_rng(seed), progress)
    table = pack(*table_terms(solve(process, progress)))
    finals = np.append(np.diff(history.game) != 0, True)
    latest = history.states[finals & (history.season == history.season.max())]
    usual_total = np.array([np.mean(latest.home_score + latest.away_score, dtype=np.float64)])
    return Parameters(
        Header("possession", process.rates), process.arrays() | table | {"usual_total": usual_total}
    )


def table_terms(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The level, the slope by edge and the slope by tip, from the four scenarios."""
    z = np.moveaxis(allow_for_comebacks(z_of(values)), 2, -2)
    typical = z[:, INBOUND, 1, 1]
    return z.mean(axis=-1), (typical * EDGES).mean(axis=-1) / EDGE**2, (typical * TIPS).mean(axis=-1)


def allow_for_comebacks(z: Floats) -> Floats:
    """Draws in near-certainties, by knot: real long shots come in more often than the process's do.

    Close games are right as they are, and so are the tip-off and the finish.
    """
    share = np.interp(KNOT_LEFT_S, [0, REGULATION_S - PERIOD_S, REGULATION_S], [0, CAUTION, 0])
    drawn_in: Floats = z * (1 - (share * np.tanh(z.T / 2) ** 2).T)
    return drawn_in


def fit_process(history: TrainingGames, rng: np.random.Generator, progress: Callable[[str], None]) -> Process:
    steps = steps_of(history)
    recent = 0.5 ** (steps.seasons_ago / HALF_LIFE_SEASONS)
    rates, rebound_seconds = observe_rates(steps, recent), observe_rebound_seconds(steps, recent)
    seen = observe_chances(steps)
    if np.all(seen.ending == Ending.HORN):
        raise InputError("the games have no shots, turnovers or fouls to learn from")

    progress(f"learning how {len(seen.ending):,} chances end")
    sample = _sample(seen.at, rng)
    endings = network.train(*ending_inputs(seen.at.take(sample)), seen.ending[sample], rng)

    progress("learning how long they take")
    timed = sample[seen.ending[sample] != Ending.HORN]
    durations = network.train(
        *duration_inputs(seen.at.take(timed), seen.ending[timed]), seen.seconds[timed], rng
    )

    progress("learning what the spread and a lead do to scoring")
    return Process(rates, endings, durations, _fit_drift(seen, endings, rates), rebound_seconds)


def _sample(at: Chances, rng: np.random.Generator) -> Ints:
    """Rows to train on. Ordinary chances are all alike, so they are thinned; decisive ones are repeated."""
    copies = 0.5 ** (at.seasons_ago / TACTICS_HALF_LIFE_SEASONS)
    last_period = at.period >= PERIODS
    ordinary = at.clock > np.where(last_period, ENDGAME_S / 2, LAST_MINUTE_S)
    copies[ordinary] *= ORDINARY_CHANCES / max(copies[ordinary].sum(), ORDINARY_CHANCES)
    copies[~ordinary] *= 1.5
    copies[last_period & (at.clock <= LAST_MINUTE_S) & (np.abs(at.lead) <= DECISIVE_LEAD)] *= 4
    return np.arange(len(copies)).repeat((copies + rng.random(len(copies))).astype(np.intp))


def _fit_drift(seen: Observed, endings: network.Layers, rates: Rates) -> Floats:
    """The lean at which chances are worth, on average, what they really brought.

    That takes in what the process holds fixed, such as a better team's rebounds and free throws.
    """
    weight = 0.5 ** (seen.at.seasons_ago / HALF_LIFE_SEASONS)
    weight *= seen.at.clock > LONGEST_S  # Near the horn the ball has no steady worth.
    normal, target = DRIFT_RIDGE * np.eye(DRIFT_TERMS), np.zeros(DRIFT_TERMS)
    for start in range(0, len(weight), BLOCK):
        rows = slice(start, start + BLOCK)
        at = seen.at.take(rows)
        p, worth = network.predict(endings, *ending_inputs(at)), ending_worth(rates, at)
        expected = (p * worth).sum(axis=1)
        variance = (p * worth**2).sum(axis=1) - expected**2
        terms = drift_terms(at)
        normal += (terms.T * (weight[rows] * variance)) @ terms
        target += terms.T @ (weight[rows] * (seen.worth[rows] - expected))
    return np.linalg.solve(normal, target).astype(np.float64)

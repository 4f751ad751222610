"""How often things happen in real games: free throws, rebounds, the arrow and timeouts."""

import numpy as np
from msgspec.structs import replace

from winprob.game.rules import Rules
from winprob.game.state import FREE_THROWS, REBOUND
from winprob.models.history import KINDS
from winprob.models.interstitial import Rates, closing_share, should_miss
from winprob.models.possession.process import (
    LONGEST_REBOUND_S,
    MANY_TIMEOUTS,
    REBOUND_STAGES_S,
    TIMEOUT_CLOCKS_S,
    Chances,
    rebound_stage,
)
from winprob.models.possession.steps import Steps, unsure_fouls
from winprob.models.states import Floats, Mask

BOOKKEEPING_S = 3  # A miss at the horn is given to a side that never had the ball.
CLOSE_LEAD = 5
RATES_HALF_LIFE_SEASONS = 0.7
TIMEOUTS_HALF_LIFE_SEASONS = 2.0
DELIBERATE = (0.3, 0.25)  # What `Rates.deliberate` is drawn toward.
PRIOR_COUNT = 20  # The published rates count as this many cases, which matters only for a few games.


def observe_timeout_shares(at: Chances, rules: Rules) -> Floats:
    """In close games, near each of TIMEOUT_CLOCKS_S."""
    at = at.take(rules.advances_the_ball(at.period, at.clock) & (np.abs(at.lead) <= CLOSE_LEAD))
    counts = np.zeros((len(TIMEOUT_CLOCKS_S), MANY_TIMEOUTS + 1))
    counts[:, 0] = 1
    nearest = np.abs(at.clock[:, None] - TIMEOUT_CLOCKS_S).argmin(axis=1)
    np.add.at(counts, (nearest, at.timeouts), 0.5 ** (at.seasons_ago / TIMEOUTS_HALF_LIFE_SEASONS))
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def observe_rates(steps: Steps, weight: Floats) -> Rates:
    """The usual rates come from the last season or two. The closing ones need all the games there are."""
    before, published = steps.before, Rates()
    rebound, offensive = _rebounds(steps)
    rebound &= before.clock > BOOKKEEPING_S
    free_throw = (steps.kind == KINDS["free_throw"]) & (
        (before.phase == FREE_THROWS) | (before.unsure_foul > 0)
    )
    share = closing_share(before.period, before.clock.astype(np.float64), steps.rules)
    lead = before.margin * np.where(before.shooter, before.shooter, before.ball)

    made, on_purpose = (
        steps.after.margin != before.margin,
        should_miss(-lead, before.period, before.clock, steps.rules),
    )
    # The rebounds at the very horn are left in, since nobody scores from those that are only bookkeeping.
    tries = on_purpose & free_throw & (before.free_throws == 1) & (before.keeps_ball == 0)
    misses = on_purpose & _rebounds(steps)[0] & (before.off_free_throw == 1)
    goes_in, rebounded = (
        round(float((hits[cases].sum() + PRIOR_COUNT * prior) / (cases.sum() + PRIOR_COUNT)), 4)
        for cases, hits, prior in zip((tries, misses), (made, offensive), DELIBERATE, strict=True)
    )
    free_throw, rebound = free_throw & ~tries, rebound & ~misses

    def rate(cases: Mask, hits: Mask, prior: float) -> list[float]:
        def mean(rows: Mask, weights: Floats) -> float:
            return float(
                (weights[rows] @ hits[rows] + PRIOR_COUNT * prior) / (weights[rows].sum() + PRIOR_COUNT)
            )

        usual = mean(cases & (share == 0), 0.5 ** (steps.seasons_ago / RATES_HALF_LIFE_SEASONS))
        over_the_years, found = mean(cases & (share == 0), weight), [usual]
        for side in (lead < 0, lead >= 0):
            rows = cases & side & (np.abs(lead) <= CLOSE_LEAD)
            pull = weight[rows] * share[rows]
            found.append(usual + pull @ (hits[rows] - over_the_years) / (pull @ share[rows] + PRIOR_COUNT))
        return [round(float(value), 4) for value in np.clip(found, 0.01, 0.99)]

    usual, behind, otherwise = zip(
        rate(free_throw, made, published.free_throw),
        rate(rebound & (before.off_free_throw == 0), offensive, published.offensive_rebound),
        rate(rebound & (before.off_free_throw == 1), offensive, published.free_throw_offensive_rebound),
        strict=True,
    )
    found = [Rates(*each, deliberate=(goes_in, rebounded)) for each in (usual, behind, otherwise)]
    if (fouls := unsure_fouls(steps))[0].any():
        found = [replace(each, shooting_foul=p) for each, p in zip(found, rate(*fouls, 0.5), strict=True)]
    if steps.rules.arrow:
        right = _arrow_right(steps)
        found = [replace(each, arrow_right=right) for each in found]
    return replace(found[0], closing=(found[1], found[2]))


def _arrow_right(steps: Steps) -> float:
    """How often the first shot or turnover of a period is by the side that the machine gave the ball."""
    before, after = steps.before, steps.after
    is_first = (before.clock == steps.rules.period_s) | (after.period > before.period)
    is_first &= (after.period > 1) & (after.period <= steps.rules.periods) & (before.tip_winner != 0)
    is_first &= np.isin(steps.kind, [KINDS["shot"], KINDS["turnover"]])
    right = np.count_nonzero(is_first & (after.tip_winner == before.tip_winner))
    return round((int(right) + PRIOR_COUNT / 2) / (int(np.count_nonzero(is_first)) + PRIOR_COUNT), 4)


def observe_rebound_seconds(steps: Steps, weight: Floats) -> Floats:
    rebound, offensive = _rebounds(steps)
    rows = np.flatnonzero(rebound & (np.abs(steps.before.margin) <= CLOSE_LEAD))
    clock = np.floor(steps.before.clock[rows])
    seconds = np.clip(clock - np.floor(steps.after.clock[rows]), 0, LONGEST_REBOUND_S).astype(np.intp)
    stage = rebound_stage(steps.before.period[rows], clock, steps.rules)
    counts = np.ones((len(REBOUND_STAGES_S) + 1, 2, LONGEST_REBOUND_S + 1))
    recent = 0.5 ** (steps.seasons_ago[rows] / RATES_HALF_LIFE_SEASONS)
    weight = np.where(stage == len(REBOUND_STAGES_S), recent, weight[rows])
    np.add.at(counts, (stage, offensive[rows].astype(np.intp), seconds), weight)
    shares: Floats = counts / counts.sum(axis=2, keepdims=True)
    return shares


def _rebounds(steps: Steps) -> tuple[Mask, Mask]:
    """The steps that settle a contested miss, and whether the shooters have the ball."""
    before, after = steps.before, steps.after
    settled = (before.phase == REBOUND) & (after.ball != 0)
    return settled & np.isin(steps.kind, [KINDS["rebound"], KINDS["foul"]]), after.ball == before.shooter

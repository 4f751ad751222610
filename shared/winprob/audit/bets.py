"""Bets that no calibrated forecaster can be expected to lose, whatever the sport.

A bettor who believes q, chosen from the past, trades at the forecaster's p. Each step multiplies their
wealth by 1 + (q − p)·Δp / (p(1 − p)). If p is a martingale then so is the wealth, which therefore ever
reaches 1/α with probability at most α (Ville's inequality).

A published p may be half a rounding step from the forecaster's own, so every trade pays that much for
each unit bought or sold. Rounding alone can then never show a profit.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from winprob.audit.paths import Flags, Floats, Paths

Fault = Literal["too bold", "too timid", "overreacts", "underreacts", "too high", "too low", "too certain"]
Singles = NDArray[np.float32]

LEVEL, LAST_MOVE, CONSTANT = range(3)


class Bet(NamedTuple):
    """logit q = logit p + size × signal. It wins from a forecaster who has the `fault`."""

    fault: Fault
    signal: int
    size: float
    weight: float  # Its share of the starting wealth, before scaling.


# Stored summaries hold results in this order, so a change needs a new version of the stored form.
BETS = (
    Bet("too bold", LEVEL, -0.6, 2),
    Bet("too bold", LEVEL, -0.35, 6),
    Bet("too bold", LEVEL, -0.15, 2),
    Bet("too timid", LEVEL, 0.2, 1),
    Bet("too timid", LEVEL, 0.6, 2),
    Bet("overreacts", LAST_MOVE, -1.0, 1),
    Bet("overreacts", LAST_MOVE, -0.4, 1),
    Bet("underreacts", LAST_MOVE, 0.4, 1),
    Bet("underreacts", LAST_MOVE, 1.0, 1),
    Bet("too high", CONSTANT, -0.5, 1),
    Bet("too low", CONSTANT, 0.5, 1),
)
FAULTS: tuple[Fault, ...] = (*(bet.fault for bet in BETS), "too certain")
WEIGHTS = np.array([*(bet.weight for bet in BETS), 1.0])
WEIGHTS /= WEIGHTS.sum()
_SIGNALS = np.array([bet.signal for bet in BETS])
_SIZES = np.array([[bet.size] for bet in BETS], np.float32)

RUNG = 4.0  # Radians of arcsin(2p − 1), over the root of the rounding step.
LEAP = 7.5  # In rounding steps.
LONGEST_LEAP = 0.25
LONG_ROWS = 100_000  # Past this, the bets are placed one at a time to save memory.
MAX_SHIFT = 4.0  # In log odds. It keeps back enough wealth to pay for the next trade.

# The bets above stand aside at 0 and 1. One more stakes a little, once, against the first such claim.
CERTAINTY_STAKE = 0.05
CERTAINTY_PRICE = 0.005

_GRID = 10_000
_STEPS = np.array([1, 10, 50, 100, 500, 1000])  # In ten-thousandths. Each divides the next.
_COARSEST_STEP = ((np.arange(_GRID + 1)[:, None] % _STEPS == 0) * _STEPS).max(axis=1)
_PERCENT = 100
_MOVES_TO_TELL = 3


def rounding_steps(paths: Paths) -> Floats:
    """The coarsest usual step that each series keeps to, from 0.0001 to 0.1."""
    if paths.rounding is not None:
        return np.full(len(paths), max(paths.rounding, 1 / _GRID))
    scaled = paths.p * _GRID
    nearest = np.rint(scaled)
    steps = np.where(np.abs(scaled - nearest) < 1e-3, _COARSEST_STEP[nearest.astype(int)], 1)
    # Whole percentages often stop at "over 99%", written 0.995 or 0.999, so the ends are no guide.
    is_end = np.abs(nearest - _GRID / 2) > _GRID / 2 - _PERCENT
    step = np.minimum.reduceat(np.where(is_end, _STEPS[-1], steps), paths.first)
    if (step > _PERCENT).any():  # A few whole percentages can all be multiples of five by chance.
        moves = paths.sums((next_moves(paths) != 0) & ~is_end)
        step = np.where(moves > _MOVES_TO_TELL, step, np.minimum(step, _PERCENT))
    return step / _GRID


def trading_rows(paths: Paths, step: Floats) -> Flags:
    """Where p has leapt, or has crossed a rung of a ladder other than the rung that it crossed last.

    Trading on every flicker would spend the winnings on the allowance for rounding. The rungs are
    closer for finer rounding, and toward 0 and 1.
    """
    spacing = (RUNG * np.sqrt(np.minimum(step, _PERCENT / _GRID))).repeat(paths.lengths)
    leap = np.minimum(LEAP * step, LONGEST_LEAP).repeat(paths.lengths)
    gap = np.floor(np.arcsin(2 * paths.p - 1) / spacing)
    change = np.diff(gap, prepend=0)
    change[paths.first] = np.nan
    crossings = (change != 0).nonzero()[0]
    rung = gap[crossings] + (1 - np.sign(change[crossings])) / 2
    trades = np.abs(np.diff(paths.p, prepend=0)) > leap
    trades[crossings[np.diff(rung, prepend=np.nan) != 0]] = True
    trades[paths.last] |= np.isnan(paths.outcome)
    return trades


def log_odds(p: Floats, slack: Floats) -> Singles:
    return np.log(((p + slack) / (1 - p + slack)).astype(np.float32))


def next_moves(paths: Paths) -> Floats:
    """The change from each row to the next, and from a finished series' last row to its outcome."""
    moves = np.empty_like(paths.p)
    np.subtract(paths.p[1:], paths.p[:-1], out=moves[:-1])
    last = paths.p[paths.last]
    moves[paths.last] = np.where(np.isnan(paths.outcome), 0, paths.outcome - last)
    return moves


def winnings(paths: Paths, shifts: Singles, slack: Floats) -> Floats:
    """Bits won, by bet and series, by bettors whose log odds are the forecaster's plus `shifts`."""
    p, first, last = paths.p, paths.first, paths.last
    price = (p + slack) / (1 + 2 * slack)
    cost = slack.astype(np.float32)

    odds = np.exp(shifts.clip(-MAX_SHIFT, MAX_SHIFT))
    held = (odds - 1) / ((1 - price).astype(np.float32) + price.astype(np.float32) * odds)
    stands_aside = (p == 0) | (p == 1)
    stands_aside[last] |= np.isnan(paths.outcome)
    held[:, stands_aside] = 0

    growth = held * next_moves(paths).astype(np.float32)
    growth += 1
    # What the next holding differs by, in units of the wealth before this step. Settling is free.
    traded = np.zeros_like(held)
    traded[:, :-1] = np.abs(held[:, 1:] * growth[:, :-1] - held[:, :-1])
    traded[:, :-1] *= cost[1:] / (1 - cost[1:] * np.abs(held[:, 1:]))
    traded[:, last] = 0
    growth -= traded
    opening: Singles = np.log2(1 + cost[first] * np.abs(held[:, first]))
    return paths.sums(np.log2(np.maximum(growth, 1e-9, out=growth))) - opening


def place_bets(paths: Paths) -> tuple[Floats, Floats]:
    """Bits won by series and bet, and whether each series ruled out what then happened."""
    step = rounding_steps(paths)
    trades = paths.keep(trading_rows(paths, step))
    slack = (step / 2).repeat(trades.lengths)
    signals = np.ones((3, len(trades.p)), np.float32)
    signals[LEVEL] = log_odds(trades.p, slack)
    signals[LAST_MOVE, 1:] = signals[LEVEL, 1:] - signals[LEVEL, :-1]
    signals[LAST_MOVE, trades.first] = 0

    bits = np.zeros((len(paths), len(FAULTS)))
    for some in np.arange(len(BETS)).reshape(len(BETS) if len(trades.p) > LONG_ROWS else 1, -1):
        bits[:, some] = winnings(trades, _SIZES[some] * signals[_SIGNALS[some]], slack).T
    certain, rows = paths.first_where((paths.p == 0) | (paths.p == 1))
    wrong = np.zeros(len(paths))
    wrong[certain] = paths.p[rows] == 1 - paths.outcome[certain]
    payout = 1 - CERTAINTY_STAKE + CERTAINTY_STAKE * wrong / np.maximum(step / 2, CERTAINTY_PRICE)
    bits[certain, -1] = np.where(np.isnan(paths.outcome), 0, np.log2(payout))[certain]
    return bits, wrong


def pooled(bits: Floats) -> Floats:
    """log₂ of the wealth of all the bets together, from each one's along the last axis."""
    best = bits.max(axis=-1, keepdims=True)
    return np.asarray(best[..., 0] + np.log2((np.exp2(bits - best) * WEIGHTS).sum(axis=-1)))

"""Reduce series to summaries. One live game and ten million rows go through the same code."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from winprob.audit.bets import next_moves, place_bets
from winprob.audit.paths import Flags, Floats, Ints, Paths
from winprob.audit.peaks import peak_law
from winprob.audit.summary import BINS, FIELDS, LEVELS, POINTS, RANKS, SIZE, SPANS, STAGES, Summary
from winprob.game.leagues import NBA
from winprob.game.rows import Row
from winprob.game.rules import Rules

LOSS_FLOOR = 0.0005  # Half the last published place: a rounded 0 is not charged as an impossibility.
_NUDGE = 1e-7  # So that 0.15, 1 − 0.85 and the single-precision 0.15 all fall in the bin that starts there.
_MAX_MOVED = 1000  # Far beyond any martingale. The cap keeps a sum of squares within 64 bits.

_TALLIES_START = SPANS["stage_ends"].start
_SCALES = np.concatenate([np.full(shape, 1 / unit).ravel() for shape, unit in FIELDS.values()])[
    :_TALLIES_START
]


class Measures(NamedTuple):
    """A batch's share of FIELDS: a row of sums for each series, then the tallies as one entry a count."""

    sums: Ints
    owners: Ints
    places: Ints


def log_losses(chances: Floats) -> Floats:
    """The loss of each forecast, from the chance that it gave to what happened."""
    return -np.log(np.maximum(chances, LOSS_FLOOR))


def summarize_game(rows: Sequence[Row], outcome: bool, rules: Rules = NBA) -> Summary:
    """The summary of one game, from its timeline's rows and whether the home side won."""
    return summarize_games([(rows, outcome)], rules)[0]


def summarize_games(games: Sequence[tuple[Sequence[Row], bool]], rules: Rules = NBA) -> list[Summary]:
    """A summary for each game, from its timeline's rows and whether the home side won.

    Raises:
        InputError: A game has no rows.

    Example:
        >>> [summary] = summarize_games([([Row("1", period=1, clock=720, p_home=0.6)], True)])
        >>> summary.series
        1
    """
    return summarize_each(Paths.of_games(games, rules)) if games else []


def summarize_series(times: ArrayLike, probabilities: ArrayLike, outcome: bool | None) -> Summary:
    """The summary of one series with no periods.

    Args:
        times: One for each probability, in any unit and any order.
        probabilities: From 0 to 1.
        outcome: Whether it happened, or None while that is not known.

    Raises:
        InputError: A value is out of range, or the times and the probabilities differ in number.

    Example:
        >>> summarize_series([2, 1], [0.8, 0.5], True) == summarize_series([1, 2], [0.5, 0.8], True)
        True
    """
    return summarize_each(Paths.of([probabilities], [outcome], [times]))[0]


def summarize_each(paths: Paths) -> list[Summary]:
    """A summary for each series, in order. Add them up for `figures`, or give them all to `report`.

    Example:
        >>> summarize_each(Paths.of([[0.5, 0.8], [0.6, 0.3]], outcomes=[True, False]))
        [<Summary of 1 series>, <Summary of 1 series>]
    """
    return [summary for batch in paths.batches() for summary in _split(measure(batch))]


def summarize_all(paths: Paths) -> tuple[Summary, Floats]:
    """The total of `summarize_each`, and each series' bet results, without keeping the summaries."""
    vector = np.zeros(SIZE, np.int64)
    bets = []
    for sums, _, places in map(measure, paths.batches()):
        vector += np.bincount(places, minlength=SIZE)
        vector[:_TALLIES_START] += sums.sum(axis=0)
        bets.append(sums[:, SPANS["bets"]] * FIELDS["bets"].unit)
    return Summary.of_vector(vector), np.concatenate(bets)


def _split(measures: Measures) -> Iterator[Summary]:
    keys, counts = np.unique(measures.owners * SIZE + measures.places, return_counts=True)
    bounds = keys.searchsorted(np.arange(len(measures.sums) + 1) * SIZE)
    tallied = keys % SIZE
    for sums, (start, stop) in zip(measures.sums, itertools.pairwise(bounds), strict=True):
        summed = sums.nonzero()[0]
        places = np.concatenate([summed, tallied[start:stop]]).astype(np.uint16)
        yield Summary(places, np.concatenate([sums[summed], counts[start:stop]]))


def measure(paths: Paths) -> Measures:
    stage = _stages(paths)
    # A last row that states the outcome is no forecast.
    is_forecast = np.ones(len(paths.p), bool)
    is_forecast[paths.last] = (paths.p[paths.last] != paths.outcome) | (paths.lengths == 1)
    paths, stage = paths.keep(is_forecast), stage[is_forecast]

    sums = np.zeros((len(paths), _TALLIES_START))
    finished = (~np.isnan(paths.outcome)).nonzero()[0]
    for name, values in _path_sums(paths).items():
        sums[:, SPANS[name]] = values.reshape(len(paths), -1)
    owners, places = [finished[:0]], [finished[:0]]
    if len(finished):
        if len(finished) < len(paths):
            paths, stage = paths.take(finished), stage[~np.isnan(paths.outcome)[paths.owner]]
        outcome_sums, tallies = _outcome_sums(paths, stage)
        for name, values in outcome_sums.items():
            sums[finished, SPANS[name]] = values.reshape(len(paths), -1)
        owners = [finished[series] for series, _ in tallies.values()]
        places = [cells + SPANS[name].start for name, (_, cells) in tallies.items()]
    sums *= _SCALES
    return Measures(np.rint(sums, out=sums).astype(np.int64), np.concatenate(owners), np.concatenate(places))


def _stages(paths: Paths) -> Ints:
    if paths.period is not None:
        return np.minimum(paths.period, len(STAGES)) - 1
    start, end = paths.time[paths.first], paths.time[paths.last]
    quarters = 4 * (paths.time - start[paths.owner]) / np.where(end > start, end - start, 1)[paths.owner]
    return np.ceil(quarters - _NUDGE).clip(1, 4).astype(np.int64) - 1


def _path_sums(paths: Paths) -> dict[str, Floats]:
    """What needs no outcome."""
    bits, wrongly_certain = place_bets(paths)
    is_finished = ~np.isnan(paths.outcome)
    start, now = paths.p[paths.first], paths.p[paths.last]
    moved = paths.sums(next_moves(paths) ** 2)
    room = start * (1 - start) - np.where(is_finished, 0, now * (1 - now))
    capped = np.minimum(moved, _MAX_MOVED)
    return {
        "bets": bits,
        "series": np.ones(len(paths)),
        "finished": is_finished * 1.0,
        "rows": paths.lengths * 1.0,
        "wrongly_certain": wrongly_certain,
        "movement": np.array([moved, room, capped**2, capped * room, room**2]).T,
    }


def _group(rows: Floats | Ints | Flags, true: Floats | Ints | Flags) -> Floats:
    group = np.empty((*rows.shape, 4))
    group[..., 0], group[..., 1], group[..., 2], group[..., 3] = rows > 0, rows, true, rows * rows
    return group


def _by_stage(cells: Ints, weights: Floats | None, shape: tuple[int, ...]) -> Floats:
    """Sums by series and stage, and last for all the stages together."""
    sums = np.bincount(cells, weights, math.prod(shape)).reshape(shape).astype(float, copy=False)
    sums[:, -1] = sums[:, :-1].sum(axis=1)
    return sums


def _bin(p: Floats, bins: int) -> Ints:
    return ((p + _NUDGE) * bins).astype(np.int64)


def _outcome_sums(paths: Paths, stage: Ints) -> tuple[dict[str, Floats], dict[str, tuple[Ints, Ints]]]:
    """Sums by series; and tallies, as the series and the cell of each count."""
    p, won, series = paths.p, paths.outcome, np.arange(len(paths))
    row_won = won.repeat(paths.lengths)
    loser = np.abs(row_won - p)
    by_stage = (len(paths), len(STAGES) + 1)
    stage_cell = paths.owner * by_stage[1] + stage
    row_bin = np.minimum(_bin(p, BINS), BINS - 1)
    bin_cell = stage_cell * BINS + row_bin
    binned = _by_stage(bin_cell, None, (*by_stage, BINS))
    scored = binned.sum(axis=2)

    scores = np.empty((*by_stage, 2, 3))
    scores[..., 0, 0] = _by_stage(stage_cell, loser**2, by_stage)
    scores[..., 1, 0] = _by_stage(stage_cell, log_losses(1 - loser), by_stage)
    scores[..., 1] = scores[..., 0] / np.maximum(scored, 1)[..., None]
    scores[..., 2] = scores[..., 1] ** 2

    rows_so_far = scored[:, :4].cumsum(axis=1).astype(np.int64)
    stage_end = paths.first[:, None] + rows_so_far - 1
    begun, ended = rows_so_far.nonzero()
    sums = {
        "scores": scores,
        "scored": _group(scored, scored * won[:, None]),
        "bins": _group(binned, binned * won[:, None, None]),
        "bins_p": _by_stage(bin_cell, p, (*by_stage, BINS)),
        **_selections(paths, loser, stage_end[:, :3], rows_so_far[:, :3] > 0),
    }
    favourite = np.maximum(p[paths.first], 1 - p[paths.first])
    losers_peak = np.maximum.reduceat(loser, paths.first)
    winners_peak = 1 - np.minimum.reduceat(loser, paths.first)
    peaks = np.concatenate([_bin(losers_peak, POINTS), POINTS + 1 + _bin(winners_peak, POINTS)])
    tallies = {
        "stage_ends": (begun, ended * BINS + row_bin[stage_end[begun, ended]]),
        "forecasts": (paths.owner, (row_won * (POINTS + 1) + p * POINTS + 0.5).astype(np.int64)),
        "favourites": (series, np.rint(favourite * POINTS).astype(np.int64)),
        "peaks": (np.concatenate([series, series]), peaks),
        "peak_ranks": (series, np.minimum(_bin(peak_law(losers_peak, favourite), RANKS), RANKS - 1)),
    }
    if paths.period is not None:
        tallies["games"] = (series, np.zeros_like(series))
    return sums, tallies


def _selections(paths: Paths, loser: Floats, breaks: Ints, has_begun: Flags) -> dict[str, Floats]:
    """The leader's chance, in rows that are chosen by the past alone."""
    leader = np.maximum(paths.p, 1 - paths.p)
    # At even odds the home side counts as the leader.
    leader_won = np.where(paths.p == 0.5, paths.outcome[paths.owner] == 1, loser < 0.5)
    # An offset for each series lets one running maximum serve them all.
    highest = np.maximum.accumulate((leader * 2**40).astype(np.int64) + (paths.owner << 41))
    is_new_high = np.empty(len(leader), bool)
    is_new_high[1:] = highest[1:] > highest[:-1] + 1
    is_new_high[paths.first] = False

    reached = [leader >= level - _NUDGE for level in LEVELS]
    chosen = np.array([*reached[1:], is_new_high])
    rows = np.hstack([has_begun, paths.sums(chosen).T])
    true = np.hstack([has_begun & leader_won[breaks], paths.sums(chosen & leader_won).T])
    stated = np.hstack([has_begun * leader[breaks], paths.sums(chosen * leader).T])

    thresholds = ((np.array(LEVELS) - _NUDGE) * 2**40).astype(np.int64)
    crossing = highest.searchsorted((np.arange(len(paths))[:, None] << 41) + thresholds)
    crossed = crossing <= paths.last[:, None]
    crossing *= crossed
    return {
        "selections": _group(rows, true),
        "selections_p": stated,
        "crossings": _group(crossed, crossed & leader_won[crossing]),
        "crossings_p": crossed * leader[crossing],
    }

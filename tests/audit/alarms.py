"""How often the verdict and the drift alert cry wolf, and how soon they catch a wrong forecaster."""

from dataclasses import replace

import numpy as np

from winprob.audit import Standard, drift
from winprob.audit.bets import pooled
from winprob.audit.detector import SEASON
from winprob.audit.measuring import summarize_all
from winprob.models import load_model
from winprob.simulate.brownian import BrownianProcess
from winprob.simulate.scored import draw_scored

TRUE = BrownianProcess()
BOLD = BrownianProcess(forecaster_sigma=1.6)
NIGHT = 10  # Games that are played at once.
GOOD_GAMES = 1000


def bets(batches, places=None):
    """Each game's bet results, with its forecasts rounded to so many places."""
    paths = (batch.paths for batch in batches)
    rounded = (one if places is None else replace(one, p=one.p.round(places)) for one in paths)
    return np.vstack([summarize_all(one)[1] for one in rounded])


def games_until(happened):
    return int(happened.argmax()) + 1 if happened.any() else np.inf


def games_to_verdict(results):
    """When `inconsistent` is first seen, looking after every game."""
    bar = Standard().bits_to_fail(np.arange(len(results)) + 1)
    return games_until(pooled(results.cumsum(axis=0)) >= bar)


def games_to_drift(results):
    return next((alarm.raised + 1 for alarm in drift(results).alarms), np.inf)


def cries_wolf(results):
    return min(games_to_verdict(results), games_to_drift(results)) < np.inf


def cries_wolf_overlapping(batches):
    """Blow-outs end first. At each final, the games finished so far are judged in tip-off order."""
    results, margins = bets(batches), np.concatenate([abs(batch.margins()[:, -1]) for batch in batches])
    for night in range(0, len(results), NIGHT):
        order = night + np.argsort(-margins[night : night + NIGHT])
        for count in range(1, len(order) + 1):
            finished = np.vstack([results[:night], results[np.sort(order[:count])]])
            fails = pooled(finished.sum(axis=0)) >= Standard().bits_to_fail(len(finished))
            if fails or drift(finished[-400:]).alarms:  # Older games are outside the detector's window.
                return True
    return False


def false_alarms(seasons, possession_games):
    """For each kind of true martingale, the seasons in which either alarm was ever raised."""
    counts = dict.fromkeys(
        ["Brownian", "to three places", "to whole percentages", "overlapping", "possession"], 0
    )
    # Plays are slow to draw, so possession seasons are resampled from one pool of games.
    pool = bets(draw_scored(possession_games, 0, load_model("possession")))
    for seed in range(seasons):
        season = list(TRUE.draw(SEASON, seed))
        counts["Brownian"] += cries_wolf(bets(season))
        counts["to three places"] += cries_wolf(bets(season, 3))
        counts["to whole percentages"] += cries_wolf(bets(season, 2))
        counts["overlapping"] += cries_wolf_overlapping(season)
        counts["possession"] += cries_wolf(np.random.default_rng(seed).choice(pool, SEASON))
    return counts


def games_by_outcomes(seed):
    """The same bets, placed once at half-time and settled on the outcome. Evidence alone is enough here."""
    halves = [batch.paths for batch in replace(BOLD, rate=2 / 48).draw(5000, seed)]
    once = (paths.keep(paths.period == 2) for paths in halves)
    results = np.vstack([summarize_all(paths)[1] for paths in once])
    return games_until(pooled(results.cumsum(axis=0)) >= Standard().evidence_bits)


def power(trials):
    """Median games until a forecaster who takes σ for 1.6 is caught."""
    games = []
    for seed in range(trials):
        bold = list(BOLD.draw(500, 10**6 + seed))
        results, good = bets(bold), bets(TRUE.draw(GOOD_GAMES, 2 * 10**6 + seed))
        games.append(
            {
                "verdict": games_to_verdict(results),
                "verdict, to three places": games_to_verdict(bets(bold, 3)),
                "verdict, to whole percentages": games_to_verdict(bets(bold, 2)),
                "by outcomes alone": games_by_outcomes(3 * 10**6 + seed),
                "drift, after 1,000 good games": games_to_drift(np.vstack([good, results])) - GOOD_GAMES,
            }
        )
    return {name: float(np.median([trial[name] for trial in games])) for name in games[0]}

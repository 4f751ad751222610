"""The figures in docs/models.md: `python -m benchmarks.accuracy DATA [PART...]`.

DATA holds games.csv, playbyplay_v2/, playbyplay_live/ and espn/. The parts are `seasons` and `mcfadden`,
which refit the models and take some minutes, and `espn` and `simulator`, which use the shipped ones.
"""

import datetime
import sys
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from msgspec.structs import replace

from winprob.audit import Paths, figures
from winprob.audit.measuring import LOSS_FLOOR, summarize_all
from winprob.audit.paths import game_seconds
from winprob.feeds.files import read_games
from winprob.game.rules import LATE_S, PERIOD_S, PERIODS, REGULATION_S
from winprob.game.state import AFTER_TWO, FREE_THROWS
from winprob.models import States, load_model, p_home, prior_spread
from winprob.models.history import KINDS, History
from winprob.models.registry import fitter, from_parameters
from winprob.simulate.possession import simulate_games

PREDICTED = (2021, 2022, 2023)
FITTED = range(2013, 2024)
REPORTED = 2024
SIMULATED_GAMES = 20_000


@cache
def history(data, years, form="v2"):
    files = [data / f"playbyplay_{form}" / f"{year}-{(year + 1) % 100}.parquet" for year in years]
    return History.of(read_games(files, data / "games.csv", print))


def fitted(name, games):
    return from_parameters(fitter(name)(games, 0, lambda step: None))


def seconds(games):
    return game_seconds(games.states.period, np.floor(games.states.clock)).astype(int)


def log_loss(p, won):
    return -np.log(np.where(won == 1, p, 1 - p).clip(LOSS_FLOOR, 1 - LOSS_FLOOR))


def last_of(*keys):
    """The last row of each run of rows that agree in every key."""
    return np.append(np.any(np.diff(keys), axis=0), True)


def with_spreads(games, spreads):
    states = States(games.states.values.copy())
    states.home_spread[:] = np.asarray(spreads)[games.game]
    return states


def audit(games, p, rows):
    _, lengths = np.unique(games.game[rows], return_counts=True)
    paths = Paths(p[rows], seconds(games)[rows].astype(float), lengths, games.home_won[last_of(games.game)])
    return figures(summarize_all(paths)[0])


def describe(name, games, p):
    loss, second = log_loss(p, games.home_won), seconds(games)
    first = np.append(True, last_of(games.game)[:-1])
    by_minute = audit(
        games, p, first | last_of(games.game, -(-np.maximum.accumulate(second + games.game * 6000) // 60))
    )
    by_row = audit(games, p, slice(None))
    lost = {crossing["level"]: crossing["ratio"] for crossing in by_row["crossings"]}
    print(
        f"{name:30} log loss {loss.mean():.4f}, late {loss[second >= REGULATION_S - LATE_S].mean():.4f};",
        f"movement by minute {by_minute['movement_ratio']:.3f}, by row {by_row['movement_ratio']:.3f}",
        "({:.3f} to {:.3f});".format(*by_row["movement_interval"]),
        f"peak_ks {by_row['peak_ks']:.3f}; lost at 0.95 {lost[0.95]:.2f}, at 0.99 {lost[0.99]:.2f}",
        flush=True,
    )


def paired(game, gaps):
    """The mean gap by row, with a standard error that counts games."""
    sums = np.bincount(game, gaps - gaps.mean())
    return f"{gaps.mean():+.4f} ± {np.sqrt(sums @ sums) / len(gaps):.4f}"


def seasons(data):
    """2021-22 to 2023-24, each predicted from the seasons before it."""
    games, with_tenths = history(data, FITTED), history(data, PREDICTED, "live")
    scored, losses = games[games.season >= PREDICTED[0]], {}
    describe("brownian", scored, p_home(load_model("brownian"), scored.states))
    for name in ("local-logistic", "possession"):
        models = {year: fitted(name, games[games.season < year]) for year in PREDICTED}
        for label, some in ((name, scored), (f"{name}, liveData table", with_tenths)):
            p = np.concatenate([p_home(models[year], some.states[some.season == year]) for year in PREDICTED])
            describe(label, some, p)
            losses[label] = log_loss(p, some.home_won)
    gain, late = losses["local-logistic"] - losses["possession"], seconds(scored) >= REGULATION_S - LATE_S
    print(f"possession's gain: {paired(scored.game, gain)}, late {paired(scored.game[late], gain[late])}")


def mcfadden(data):
    """2014-15 through January 7, by a fit that leaves that season out."""
    games = history(data, FITTED)
    model = fitted("possession", games[games.season != 2014])
    early = np.array([details.date <= datetime.date(2015, 1, 7) for details in games.details])
    scored = games[(games.season == 2014) & early[games.game]]
    constant = log_loss(scored.home_won.mean(), scored.home_won).mean()
    no_line = with_spreads(scored, np.zeros(len(early)))
    no_line.total[:] = np.nan
    even = with_spreads(scored, np.zeros(len(early)))
    for label, states in (("no spread or total", no_line), ("no spread", even), ("with both", scored.states)):
        print(f"{label}: {1 - log_loss(p_home(model, states), scored.home_won).mean() / constant:.4f}")


def espn(data):
    """2024-25, at the last row of each regulation second for which both have one."""
    games, model = history(data, (REPORTED,)), load_model("possession")
    index = {details.game_id: place for place, details in enumerate(games.details)}
    second = pl.col("seconds_elapsed")
    theirs = (
        pl.read_parquet(data / "espn" / "2024-25.parquet")
        .with_columns(game=pl.col("game_id").replace_strict(index, default=None))
        .filter(pl.col("game").is_not_null() & (second >= 0))
        .filter(second == second.cum_max().over("game"))
    )
    opening = dict(theirs.unique("game", keep="first").select("game", "p_home").iter_rows())
    espn_spreads = [
        prior_spread(model, replace(details, home_spread=None, p_pregame=opening.get(place)))
        for place, details in enumerate(games.details)
    ]
    forecasts = {
        "possession": p_home(model, games.states),
        "possession, from ESPN's pre-game value": p_home(model, with_spreads(games, espn_spreads)),
        "possession, teams taken as even": p_home(model, with_spreads(games, np.zeros(len(index)))),
        "local-logistic": p_home(load_model("local-logistic"), games.states),
        "brownian": p_home(load_model("brownian"), games.states),
    }
    keys = ["game", "seconds_elapsed"]
    ours = pl.DataFrame(
        {"game": games.game, "seconds_elapsed": seconds(games), "won": games.home_won} | forecasts
    )
    both = (
        ours.unique(keys, keep="last")
        .join(theirs.unique(keys, keep="last").cast(dict.fromkeys(keys, pl.Int64)), on=keys)
        .filter(
            (second < REGULATION_S) & (second % PERIOD_S > 0)
        )  # ESPN has no clock in a period's last minute.
    )
    won, game = both["won"].to_numpy(), both["game"].to_numpy()
    reference = log_loss(both["p_home"].to_numpy(), won)
    print(f"ESPN: {reference.mean():.4f} over {len(set(game))} games")
    for name in forecasts:
        loss = log_loss(both[name].to_numpy(), won)
        print(
            f"{name:40} {loss.mean():.4f}, ratio {loss.mean() / reference.mean():.4f},",
            paired(game, loss - reference),
        )


def style(games):
    """What a spectator would notice, per game."""
    states, last = games.states, last_of(games.game)
    count, regulation = last.sum(), states.period <= PERIODS
    and_one = np.roll(states.phase == FREE_THROWS, -1) & (states.gained == AFTER_TWO)
    held = (states.ball != 0) & regulation & ~and_one
    changes = np.count_nonzero(
        np.diff(states.ball[held] + 10 * (games.game[held] * 10.0 + states.period[held]))
    )
    led = states.margin != 0
    lead_changes = (np.diff(np.sign(states.margin[led])) != 0) & (np.diff(games.game[led]) == 0)
    total, margin = (states.home_score + states.away_score)[last], states.margin[last]
    return {
        "possessions a side in regulation": changes / count / 2,
        "total points": total.mean(),
        "their standard deviation": total.std(),
        "winning margin": np.abs(margin).mean(),
        "margin's standard deviation about the spread": (margin + states.home_spread[last]).std(),
        "lead changes": lead_changes.sum() / count,
        "free throws": np.count_nonzero(games.kind == KINDS["free_throw"]) / count,
        "overtime, %": 100 * np.mean(~regulation[last]),
    }


def simulator(data):
    """Simulated games beside those of the last season that was fitted."""
    drawn = History.of(simulate_games(SIMULATED_GAMES, seed=0))
    real = style(history(data, (FITTED[-1],)))
    for name, value in style(drawn).items():
        print(f"{name:46} simulated {value:6.1f}, real {real[name]:6.1f}")
    describe("on its own games", drawn, p_home(load_model("possession"), drawn.states))


PARTS = {part.__name__: part for part in (seasons, mcfadden, espn, simulator)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for part in map(PARTS.get, sys.argv[2:] or PARTS):
        print(f"\n{part.__doc__}", flush=True)
        part(Path(sys.argv[1]))

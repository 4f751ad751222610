"""The figures in docs/models.md and fitting.md: `python -m benchmarks.accuracy DATA [PART...]`.

DATA holds games.csv, playbyplay_v2/, playbyplay_live/ and espn/. The parts are `seasons`, `mcfadden`,
`espn` and `market`, which refit the models and take some minutes, and `simulator`, which does not.
"""

import datetime
import sys
from pathlib import Path

import numpy as np
import polars as pl
from msgspec.structs import replace

from benchmarks.leagues import beside_rival, losses, over
from tests.models.measures import audit, history, last_of, log_loss, read, seconds, style
from winprob import score
from winprob.fitting import fit
from winprob.game.details import Game
from winprob.game.leagues import NBA
from winprob.game.rules import LATE_S
from winprob.models import MODEL_NAMES, load_model, p_home
from winprob.models.history import TrainingGames
from winprob.models.registry import FITTED_MODELS, from_parameters
from winprob.simulate.possession import simulate_games
from winprob.timeline import timelines

PREDICTED = (2021, 2022, 2023)
FITTED = range(2013, 2024)
REPORTED = 2024
SIMULATED_GAMES = 10_000


def fitted(name, games):
    return from_parameters(fit(name, games, 0, lambda step: None, keep_norms=True))


def describe(name, games, p):
    loss, second = log_loss(p, games.home_won), seconds(games)
    first = np.append(True, last_of(games.game)[:-1])
    by_minute = audit(
        games, p, first | last_of(games.game, -(-np.maximum.accumulate(second + games.game * 6000) // 60))
    )
    by_row = audit(games, p, slice(None))
    lost = {crossing["level"]: crossing["ratio"] for crossing in by_row["crossings"]}
    print(
        f"{name:30} log loss {loss.mean():.4f}, late {loss[second >= NBA.regulation_s - LATE_S].mean():.4f};",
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
    """2021-22 to 2023-24, by fits on the seasons before them."""
    games, with_tenths = history(data, FITTED), history(data, PREDICTED, "live")
    scored, lost = games[games.season >= PREDICTED[0]], {}
    describe("brownian", scored, p_home(load_model("brownian"), scored.states))
    for name in FITTED_MODELS:
        model = fitted(name, games[games.season < PREDICTED[0]])
        for label, some in ((name, scored), (f"{name}, liveData table", with_tenths)):
            p = p_home(model, some.states)
            describe(label, some, p)
            lost[label] = log_loss(p, some.home_won)
    gain, late = lost["local-logistic"] - lost["possession"], seconds(scored) >= NBA.regulation_s - LATE_S
    print(f"possession's gain: {paired(scored.game, gain)}, late {paired(scored.game[late], gain[late])}")


def mcfadden(data):
    """2014-15 through January 7, by a fit that leaves that season out."""
    games = history(data, FITTED)
    early = np.array([details.date <= datetime.date(2015, 1, 7) for details in games.details])
    scored = games[(games.season == 2014) & early[games.game]]
    constant = log_loss(scored.home_won.mean(), scored.home_won).mean()
    spreads = scored.states.home_spread.copy()
    for name in FITTED_MODELS:
        model = fitted(name, games[games.season != 2014])
        for label, spread in (("without the spread", 0), ("with it", spreads)):
            scored.states.home_spread[:] = spread
            loss = log_loss(p_home(model, scored.states), scored.home_won).mean()
            print(f"{name}, {label}: {1 - loss / constant:.4f}", flush=True)


def espn(data):
    """2024-25 by fits on earlier seasons, at the last row of each regulation second that both have."""
    models = {name: fitted(name, history(data, FITTED)) for name in FITTED_MODELS}
    models["brownian"] = load_model("brownian")
    second, keys = pl.col("seconds_elapsed"), ["game_id", "seconds_elapsed"]
    theirs = pl.read_parquet(data / "espn" / "2024-25.parquet").filter(second >= 0)
    theirs = theirs.filter(second == second.cum_max().over("game_id"))
    opening = dict(theirs.unique("game_id", keep="first").select("game_id", "p_home").iter_rows())
    # ESPN has no clock in a period's last minute.
    theirs = theirs.unique(keys, keep="last").filter(
        (second < NBA.regulation_s) & (second % NBA.period_s > 0)
    )

    def compare(label, name, games):
        rows = [
            (details.game_id, int(NBA.elapsed(row.period, row.clock // 1)), row.p_home)
            for details, timeline in timelines(models[name], games)
            for row in timeline
        ]
        ours = pl.DataFrame(rows, [*keys, "p_ours"], orient="row").unique(keys, keep="last")
        both = theirs.cast({"seconds_elapsed": pl.Int64}).join(ours, on=keys)
        loss, reference = (
            log_loss(both[p].to_numpy(), both["home_won"].to_numpy()) for p in ("p_ours", "p_home")
        )
        game = both["game_id"].rank("dense").to_numpy()
        print(
            f"{label:46} {loss.mean():.4f} against {reference.mean():.4f} in {game.max()} games:",
            f"ratio {loss.mean() / reference.mean():.4f}, gap {paired(game, loss - reference)}",
        )

    def without_spread(priors):
        return [
            Game(replace(details, home_spread=None, p_pregame=priors.get(details.game_id)), plays)
            for details, plays in games
        ]

    games = list(read(data, [REPORTED]))
    for name in MODEL_NAMES:
        compare(name, name, games)
    compare("possession, liveData table", "possession", read(data, [REPORTED], "live"))
    compare("possession, from ESPN's pre-game probability", "possession", without_spread(opening))
    compare("possession, teams taken as even", "possession", without_spread({}))


def market(data):
    """2025-26 by the same fit, from Kalshi's price before the tip, at the moments of its trades."""
    folder = data / "leagues" / "nba"
    model = fitted("possession", history(data, FITTED))
    rows = score(folder / "plays_2025-26_v3.parquet", folder / "priors.csv", model=model)
    both = beside_rival(rows, folder / "rivals.parquet").filter(forecaster="kalshi")
    distance = (both["p_home"] - both["theirs"]).abs().mean()
    both = both.with_columns(pl.col("p_home", "theirs").clip(0.01, 0.99))  # It trades in whole cents.
    ratio = over(losses(both), losses(both, "theirs"))
    print(f"log loss over the market's {ratio} in {both['game_id'].n_unique()} games, {distance:.2%} apart")


def simulator(data):
    """Simulated games beside those of 2024-25."""
    drawn = TrainingGames.of(simulate_games(SIMULATED_GAMES, seed=0))
    real = style(history(data, (REPORTED,)))
    for name, value in style(drawn).items():
        print(f"{name:46} simulated {value:6.1f}, real {real[name]:6.1f}")
    describe("on its own games", drawn, p_home(load_model("possession"), drawn.states))


PARTS = {part.__name__: part for part in (seasons, mcfadden, espn, market, simulator)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for part in map(PARTS.get, sys.argv[2:] or PARTS):
        print(f"\n{part.__doc__}", flush=True)
        part(Path(sys.argv[1]))

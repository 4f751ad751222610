"""A spread for every game that a model is fitted on, even where there was no betting line."""

from statistics import NormalDist
from typing import Final

import numpy as np

from winprob.errors import InputError
from winprob.game.details import MAX_SPREAD, Details
from winprob.models.history import TrainingGames
from winprob.models.norms import Norms
from winprob.models.states import Floats, Ints

ENOUGH_GAMES_A_TEAM: Final = 8
RIDGES: Final = (0.5, 1.0, 2.0, 4.0, 8.0)  # In games against an average side.


def fill_spreads(history: TrainingGames) -> Norms:
    """Write each game's spread into `history`, and return what the margins say of the league.

    A pre-game probability stands for a spread. With neither, a game's comes from ratings fitted on the
    other games of its season. One whose teams have played too little for that gets a `spread_sd`.

    Raises:
        InputError: No game has a line, or teams that can be rated.
    """
    finals = history.last_rows()
    margins = history.states.margin[finals].astype(np.float64)
    games = [history.details[game] for game in history.game[finals]]
    at_home = np.array([not details.neutral for details in games])
    spreads = _stated(games, margins)
    spreads = np.where(np.isnan(spreads), _rated(games, history.season[finals], margins, at_home), spreads)
    known = ~np.isnan(spreads)
    if not spreads[known].any():
        raise InputError(
            "no game has a spread, and the teams have too few games to be rated, so a spread's effect "
            "cannot be learned: give --games, or a whole season"
        )
    noise = float(np.mean((margins + spreads)[known] ** 2))
    variance = max(float(margins.var()), noise)
    # By the share of wins, since the mean margin is pulled up by mismatches.
    home_wins = (np.count_nonzero(margins[at_home] > 0) + 1) / (np.count_nonzero(at_home) + 2)
    norms = Norms(
        sigma=round((noise / (history.rules.regulation_s / 60)) ** 0.5, 2),
        home_edge=round(NormalDist().inv_cdf(home_wins) * variance**0.5, 1),
        spread_sd=round((variance - noise) ** 0.5, 1),
    )
    rows = np.diff(finals, prepend=-1)
    history.states.home_spread[:] = np.where(known, spreads, -norms.home_edge * at_home).repeat(rows)
    history.states.spread_sd[:] = (~known * norms.spread_sd).repeat(rows)
    return norms


def _stated(games: list[Details], margins: Floats) -> Floats:
    spreads = np.array([details.home_spread for details in games], float)
    z = np.array([(p := each.p_pregame) and NormalDist().inv_cdf(p) for each in games], float)
    if (implied := np.isnan(spreads) & ~np.isnan(z)).any() and z[implied].any():
        points = z[implied] @ margins[implied] / (z[implied] @ z[implied])
        spreads[implied] = np.clip(-points * z[implied], -MAX_SPREAD, MAX_SPREAD)
    return spreads


def _rated(details: list[Details], seasons: Ints, margins: Floats, at_home: Floats) -> Floats:
    spreads = np.full(len(margins), np.nan)
    is_named = np.array([bool(each.home and each.away) for each in details])
    for season in np.unique(seasons[is_named]):
        games = np.flatnonzero(is_named & (seasons == season))
        sides = np.array([(details[game].home, details[game].away) for game in games])
        pairs = np.unique(sides, return_inverse=True)[1].reshape(-1, 2)
        can_be_rated = np.bincount(pairs.ravel())[pairs].min(axis=1) >= ENOUGH_GAMES_A_TEAM
        if can_be_rated.any():
            games, pairs = games[can_be_rated], pairs[can_be_rated]
            spreads[games] = -_left_out_margins(pairs, at_home[games], margins[games])
    return spreads


def _left_out_margins(pairs: Ints, at_home: Floats, margins: Floats) -> Floats:
    """Each margin as a ridge regression on the other games predicts it, by the ridge that does so best."""
    terms, games = np.zeros((len(pairs), pairs.max() + 2)), np.arange(len(pairs))
    terms[games, pairs[:, 0]], terms[games, pairs[:, 1]], terms[:, -1] = 1, -1, at_home
    errors = []
    for ridge in RIDGES:
        weights = np.linalg.solve(terms.T @ terms + ridge * np.eye(terms.shape[1]), terms.T)
        own_weight = np.einsum("gt,tg->g", terms, weights)
        errors.append((margins - terms @ (weights @ margins)) / (1 - own_weight))
    predicted: Floats = margins - min(errors, key=lambda error: error @ error)
    return predicted

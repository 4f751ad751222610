import numpy as np
import pytest

from tests.game.scripts import small_game
from winprob.audit import figures, summarize_games, total
from winprob.errors import InputError
from winprob.evaluate import evaluate
from winprob.game.details import Details, Game
from winprob.models import load_model
from winprob.timeline import timelines

GAMES = [Game(Details(str(seed)), small_game(seed)) for seed in range(70)]
UNFINISHED = Game(Details("cut"), small_game(0)[:50])
MODELS = {name: load_model(name) for name in ("local-logistic", "brownian")}


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(MODELS, [*GAMES, UNFINISHED])


def test_the_scores_are_the_audits(evaluation):
    games = [(rows, rows[-1].p_home == 1) for _, rows in timelines(MODELS["brownian"], GAMES)]
    audited, scores = figures(total(summarize_games(games))), evaluation["models"]["brownian"]
    assert (evaluation["games"], evaluation["unfinished"], evaluation["rows"]) == (70, 1, audited["rows"])
    assert (scores["log_loss"], scores["brier"]) == pytest.approx((audited["log_loss"], audited["brier"]))
    rate = np.mean([won for rows, won in games for _ in rows[:-1]])
    baseline = -rate * np.log(rate) - (1 - rate) * np.log(1 - rate)
    assert scores["mcfadden"] == pytest.approx(1 - audited["log_loss"] / baseline)


def test_a_minute_holds_the_rows_that_fall_in_it(evaluation):
    misses = [
        (row.p_home - rows[-1].p_home) ** 2
        for _, rows in timelines(MODELS["brownian"], GAMES)
        for row in rows
        if row.period == 4 and 60 <= row.clock < 120
    ]
    minute = evaluation["models"]["brownian"]["minutes"][46]
    assert (minute["minute"], minute["brier"]) == ("47", pytest.approx(np.mean(misses)))


def test_the_gain_is_the_firsts_over_the_second(evaluation):
    first, second = evaluation["models"].values()
    assert evaluation["gain"]["log_loss"] == pytest.approx(second["log_loss"] - first["log_loss"])


def test_intervals_count_games_and_not_rows(evaluation):
    doubled = [
        Game(details, [play for play in plays for _ in range(1 + (not play.points))])
        for details, plays in GAMES
    ]
    widths = [np.ptp(result["gain"]["brier_interval"]) for result in (evaluation, evaluate(MODELS, doubled))]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_unfinished_games_cannot_be_evaluated():
    with pytest.raises(InputError, match="no finished game"):
        evaluate(MODELS, [UNFINISHED])

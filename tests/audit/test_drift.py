import numpy as np
import pytest

from tests.audit import alarms
from winprob.audit import drift
from winprob.audit.bets import FAULTS, WEIGHTS


@pytest.fixture(scope="module")
def record():
    """1,000 good games, 300 that are too bold, and 700 good ones."""
    good = alarms.bets(alarms.TRUE.draw(1700, 5))
    return np.vstack([good[:1000], alarms.bets(alarms.BOLD.draw(300, 6)), good[1000:]])


def test_a_break_after_a_long_good_record_raises_one_alarm_which_clears_when_it_is_mended(record):
    (alarm,) = drift(record).alarms
    assert 900 < alarm.since < alarm.raised < 1200
    assert 1300 <= alarm.cleared < 1500
    assert "too bold" in alarm.sentence
    assert drift(record).standing is None
    assert drift(record[:1300]).standing == alarm._replace(cleared=None)


def test_an_alarm_is_seen_at_the_game_that_raises_it(record):
    raised = drift(record).alarms[0].raised
    assert drift(record[:raised]).alarms == []
    assert drift(list(record[: raised + 1])).standing.raised == raised


def test_a_second_break_raises_a_second_alarm(record):
    assert [alarm.raised // 2000 for alarm in drift(np.vstack([record, record])).alarms] == [0, 1]


@pytest.mark.parametrize("games", [1, 358, 359, 360, 900])
def test_the_evidence_is_the_wealth_of_the_bets_begun_in_the_window(record, games):
    wealth = sum(
        2 ** record[start:games].sum(axis=0) @ WEIGHTS for start in range(max(games - 359, 0), games)
    )
    assert drift(record[:games]).evidence_bits == pytest.approx(np.log2(wealth))


@pytest.mark.parametrize(("bits", "is_raised"), [(0.02, False), (0.06, True)])
def test_a_departure_too_small_to_matter_never_alarms(bits, is_raised):
    steady = np.full((15_000, len(FAULTS)), -0.1)
    steady[:, 1] = bits
    assert bool(drift(steady).alarms) == is_raised


def test_true_martingales_raise_no_false_alarm():
    assert set(alarms.false_alarms(seasons=6, possession_games=360).values()) == {0}


def test_the_study_does_see_a_wrong_forecaster():
    season = list(alarms.BOLD.draw(400, 0))
    assert alarms.cries_wolf(alarms.bets(season))
    assert alarms.cries_wolf_overlapping(season)


def test_a_bold_forecaster_is_caught_soon():
    games = alarms.power(trials=25)
    assert games["verdict"] <= min(70, games["by outcomes alone"] / 10)
    assert 0 < games["drift, after 1,000 good games"] <= 150

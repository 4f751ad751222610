import datetime

import pytest

from tests.feeds.nba_samples import GAME, live_actions, live_document
from winprob.errors import InputError
from winprob.feeds.nba.conventions import named_foul
from winprob.feeds.nba.live import read_play_by_play
from winprob.game.details import Details


def test_the_first_basket_says_who_is_at_home():
    details, plays = read_play_by_play(live_document())
    assert (details.home, details.away, details.date) == ("DET", "MIA", datetime.date(2024, 11, 12))
    assert [play.team for play in plays[:4]] == [None, "away", "away", "home"]
    assert (plays[5].foul, plays[5].attempts, plays[7].attempt) == ("flagrant", 2, 2)
    assert (plays[-2].clock, plays[-2].points, plays[-2].home_score) == (1.4, 3, 3)
    assert (plays[0].time, plays[-2].revision) == (1731456660, 1731465000)
    assert plays[-1].kind == "game_end"


def test_before_any_basket_only_the_details_can_say():
    opening = live_document(live_actions()[:3])
    assert read_play_by_play(opening).plays[1].team is None
    assert read_play_by_play(opening, Details(GAME, home="Pistons")).plays[1].team == "away"


def test_details_with_the_sides_swapped_are_refused():
    with pytest.raises(InputError, match="MIA at DET in its plays but is listed as DET at MIA"):
        read_play_by_play(live_document(), Details(GAME, "MIA", "DET", home_spread=-3))


def test_the_order_number_decides_the_order():
    actions = [one | {"orderNumber": place} for place, one in enumerate(live_actions())]
    assert read_play_by_play(live_document(actions[::-1])) == read_play_by_play(live_document())


def test_an_unknown_action_passes():
    actions = live_actions()
    actions[3]["actionType"] = "drone delay"
    assert read_play_by_play(live_document(actions)).plays[3].kind == "other"


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("clock", "late", "action 4: the clock is 'late'"),
        ("scoreHome", "999", "action 4: .*home_score"),
        ("scoreHome", "many", "action 4: a score is 'many'"),
        ("period", None, "action 4: .*period"),
        ("actionNumber", "four", "action in row 4: .*actionNumber"),
        ("shotResult", "Mode", "action 4: shotResult is 'Mode'"),
        ("teamId", 5, "action 4: its team is 5, which is neither"),
    ],
)
def test_a_bad_action_is_named(field, value, message):
    actions = live_actions()
    actions[3][field] = value
    with pytest.raises(InputError, match=message):
        read_play_by_play(live_document(actions))


def test_another_league_is_refused_by_name():
    with pytest.raises(InputError, match="the G League"):
        read_play_by_play(live_document(game_id="2022400001"))


@pytest.mark.parametrize(
    ("words", "foul"),
    [
        ("take personal", None),
        ("transition take personal", "take"),
        ("Clear-Path", "clear_path"),
        ("defensive-3-second technical", "technical"),
        ("double technical", "double"),
        ("off-the-ball offensive", "offensive"),
        ("Away From Play", "away_from_play"),
    ],
)
def test_fouls_are_named_whatever_the_spelling(words, foul):
    assert named_foul(words) == foul

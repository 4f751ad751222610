"""Odd plays and lines, as each provider writes them."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.feeds import providers as write
from tests.feeds.damage import damaged
from tests.feeds.providers import made_up_game, play, scored
from winprob.errors import InputError
from winprob.feeds.espn import documents as espn
from winprob.feeds.files.games import read_games
from winprob.feeds.json_stream import MAX_OBJECT_BYTES, Splitter
from winprob.feeds.lines import Line
from winprob.feeds.nba import odds as nba_odds
from winprob.feeds.nba import scoreboard as nba_scoreboard
from winprob.game.machine import replay
from winprob.game.state import AWAY, BREAK, FINAL, FREE_THROWS, HOME, JUMP_BALL, LIVE
from winprob.models import load_model
from winprob.timeline import timelines

WRITERS = {
    "nba": lambda plays: [write.nba_play_by_play(plays)],
    "espn": lambda plays: [write.espn_summary(plays)],
    "sportradar": lambda plays: [write.sportradar_play_by_play(plays)],
    "push": lambda plays: [write.sportradar_push(play) for play in plays],
}
TIP = play("jump_ball", "home", 720)
BASKET = play("shot", "home", 700, points=2, value=2)


@pytest.fixture
def read(tmp_path):
    def read(documents, on_error=pytest.fail):
        (tmp_path / "file").write_text("\n".join(map(json.dumps, documents)))
        return list(read_games([tmp_path / "file"], None, lambda error: on_error(str(error))))

    return read


@pytest.fixture(params=WRITERS)
def game_of(request, read):
    return lambda plays: read(WRITERS[request.param](plays))[0]


def test_a_whole_game_has_the_same_states_from_every_provider(game_of):
    def at_shots(plays):
        states = zip(plays, replay(plays), strict=True)
        return [state[:6] for play, state in states if play.kind in ("shot", "free_throw")]

    plays = made_up_game().plays
    game = game_of(plays)
    assert (game.details.home, game.details.away, str(game.details.date)) == ("NYK", "SAS", "2026-11-18")
    assert at_shots(game.plays) == at_shots(plays)
    assert replay(game.plays)[-1].phase == FINAL


def test_a_score_that_dips_for_one_play(game_of):
    plays = scored(TIP, BASKET, play("shot", "away", 680, points=3, value=3), replace(BASKET, clock=660))
    plays[2] = replace(plays[2], home_score=0)
    assert [state[2:4] for state in replay(game_of(plays).plays)] == [(0, 0), (2, 0), (2, 3), (4, 3)]


def test_a_technical_listed_before_its_period_starts(game_of):
    plays = scored(
        TIP,
        BASKET,
        play("period_end", None, 0),
        play("foul", "away", 720, 2, foul="technical"),
        play("free_throw", "home", 720, 2, foul="technical", points=1, value=1),
        play("period_start", None, 720, 2),
    )
    ended, fouled, *_, started = replay(game_of(plays).plays)[2:]
    assert (ended.phase, fouled.home_technicals) == (BREAK, 1)
    assert (started.period, started.home_score, started.ball, started.home_technicals) == (2, 3, AWAY, 0)


def test_a_tip_with_no_receiver(game_of):
    tipped, shot = replay(game_of(scored(play("jump_ball", None, 720), BASKET)).plays)
    assert (tipped.phase, tipped.ball) == (JUMP_BALL, 0)
    assert (shot.tip_winner, shot.ball) == (HOME, AWAY)


def test_a_steal_logged_just_after_a_jump_ball(game_of):
    held_ball = play("jump_ball", "home", 690), play("turnover", "away", 690), play("steal", "home", 690)
    states = replay(game_of(scored(TIP, BASKET, *held_ball)).plays)
    assert [(state.phase, state.ball) for state in states[2:]] == [(LIVE, HOME)] * 3


def test_a_row_that_is_no_play_does_not_move_the_probability(game_of):
    game = game_of(scored(TIP, BASKET, play("other", "home", 650)))
    [(_, rows)] = timelines(load_model("possession"), [game])
    assert rows[2].p_home == rows[1].p_home != rows[0].p_home


def test_a_shooting_foul_that_first_arrives_as_a_personal_foul(read):
    tip, foul = scored(TIP, play("foul", "away", 705, foul="personal"))
    first = [write.sportradar_push(tip), write.sportradar_push(foul)]
    corrected = write.sportradar_push(replace(foul, foul="shooting", attempts=2), edited_s=3)
    assert replay(read(first)[0].plays)[-1].phase == LIVE
    for messages in ([*first, corrected], [*first, corrected, first[1]]):
        _, state = replay(read(messages)[0].plays)
        assert (state.phase, state.shooter, state.free_throws, state.away_fouls) == (FREE_THROWS, HOME, 2, 1)


def test_a_resent_event_does_not_bring_a_later_score(read):
    plays = scored(TIP, BASKET, play("shot", "away", 680, points=3, value=3))
    resent = write.sportradar_push(plays[1], score=(2, 3), edited_s=30)
    [game] = read([*WRITERS["push"](plays), resent])
    assert [state[2:4] for state in replay(game.plays)] == [(0, 0), (2, 0), (2, 3)]


def test_a_pushed_correction_changes_every_later_score(read):
    plays = scored(TIP, play("shot", "home", 700, points=3, value=3), replace(BASKET, team="away", clock=680))
    two = write.sportradar_push(replace(plays[1], points=2, value=2), edited_s=30)
    deletion = write.sportradar_push(plays[1], edited_s=40, deleted=True)
    assert replay(read([*WRITERS["push"](plays), two])[0].plays)[-1][2:4] == (2, 2)
    assert replay(read([*WRITERS["push"](plays), deletion, two])[0].plays)[-1][2:4] == (0, 2)


def test_a_capture_that_begins_in_mid_game_has_the_right_score_throughout(read):
    plays = made_up_game().plays
    late_copy = write.sportradar_push(plays[150], score=(plays[210].home_score, plays[210].away_score))
    [game] = read([*WRITERS["push"](plays[200:211]), late_copy, *WRITERS["push"](plays[211:])])
    assert len(game.plays) > 100
    expected = [(play.home_score, play.away_score) for play in plays[-len(game.plays) :]]
    assert [state[2:4] for state in replay(game.plays)] == expected


def test_a_null_is_a_field_left_out(read):
    summary, push = write.espn_summary(scored(BASKET)), write.sportradar_push(scored(BASKET)[0])
    summary["plays"][0]["type"]["text"] = summary["plays"][0]["shootingPlay"] = None
    push["payload"]["event"]["qualifiers"] = push["payload"]["game"]["home"]["name"] = None
    assert [read([document])[0].plays[0].points for document in (summary, push)] == [2, 2]


def test_a_play_by_a_third_team_is_named(read):
    summary, rest = write.espn_summary(scored(BASKET)), write.sportradar_play_by_play(scored(BASKET))
    summary["plays"][0]["team"] = rest["periods"][0]["events"][0]["attribution"] = {"id": "77"}
    for document, play_id in ((summary, f"play {write.ESPN_ID}1"), (rest, "event event-1")):
        errors = []
        assert read([document], errors.append) == []
        [error] = errors
        assert error.endswith(f"{play_id}: its team is 77, which is neither the home nor the away side")


def test_sportradars_status_is_read_in_any_case(read):
    [game] = read([write.sportradar_play_by_play(scored(BASKET), " Closed")])
    assert game.details.status == "final"


def test_a_capture_saved_as_an_array_is_the_same_game(read):
    messages = WRITERS["push"](scored(TIP, BASKET))
    assert read([messages]) == read(messages)


def test_a_broken_message_in_a_capture_is_named_and_the_rest_are_read(tmp_path):
    lines = [
        json.dumps(message) for message in WRITERS["push"](scored(TIP, play("other", None, 710), BASKET))
    ]
    (path := tmp_path / "capture").write_text("\n".join([lines[0], lines[1][:200], lines[2]]))
    errors = []
    [game] = read_games([path], None, errors.append)
    assert [str(error).partition(":")[0] for error in errors] == [f"{path}, line 2"]
    assert len(game.plays) == 2


@pytest.mark.parametrize(
    ("spread", "moneylines", "line"),
    [
        (-6.5, (-250, 205), Line(-6.5)),
        (6.5, (-250, 205), Line(-6.5)),
        (-3.5, (140, -170), Line(3.5)),
        (1.5, (-115, -105), Line(1.5)),
        (None, (-150, 130), Line(None, 0.5798)),
        (None, (None, None), Line()),
        (-400, (0, 0), Line()),
    ],
)
def test_a_missing_spread_stays_missing_and_a_wrong_sign_follows_the_moneyline(spread, moneylines, line):
    assert espn.read_summary(write.espn_summary([], spread=spread, moneylines=moneylines)).line == line


def test_the_nbas_spread_is_the_median_and_follows_the_moneyline():
    def spread(*books, odds=None):
        return nba_odds.read_odds(write.nba_odds(*books, odds=odds))[write.NBA_ID].latest.home_spread

    assert spread(-6.5, -17.5, -7, "", 7) == -6.75
    assert spread(7, 7, odds=(1.37, 3.2)) == -7
    assert spread() is None


def test_espns_probabilities_follow_the_plays_and_not_their_own_order():
    document = write.espn_summary(made_up_game().plays)
    document["winprobability"].append({"playId": "not yet listed", "homeWinPercentage": 0.1})
    summary = espn.read_summary(document)
    assert [point.play_id for point in summary.points] == [play.play_id for play in summary.plays]


def test_another_league_is_refused_by_name(read):
    summary, push = write.espn_summary([]), write.sportradar_push(scored(TIP)[0])
    summary["header"]["league"] = {"slug": "nba-development", "name": "G League"}
    push["metadata"]["league"] = "G League"
    pushed = {"game_id": "1", "league": "G League", "home": "LVA"}
    for document in (summary, push, pushed):
        errors = []
        assert read([document], errors.append) == []
        assert len(errors) == 1
        assert "G League" in errors[0]


@pytest.mark.parametrize(
    ("text", "status"), [("PPD", "postponed"), ("Cancelled", "abandoned"), ("", "scheduled")]
)
def test_a_game_that_is_called_off(text, status):
    [details] = nba_scoreboard.read_scoreboard(write.nba_scoreboard(1, text=text), pytest.fail)
    assert details.status == status


@given(
    st.lists(
        st.dictionaries(st.text('{}"\\é\n'), st.dictionaries(st.text("}"), st.text('{"\\'))), max_size=4
    ),
    st.integers(1, 40),
    st.sampled_from([None, 2]),
)
def test_objects_are_found_however_the_chunks_fall(objects, size, indent):
    stream = "".join(json.dumps(each, indent=indent, ensure_ascii=False) for each in objects).encode()
    splitter = Splitter()
    found = [each for at in range(0, len(stream), size) for each in splitter.feed(stream[at : at + size])]
    assert list(map(json.loads, found)) == objects


def test_an_endless_object_is_refused():
    with pytest.raises(InputError, match="longer than"):
        list(Splitter().feed(b'{"a": "' + b"x" * MAX_OBJECT_BYTES))


def test_a_damaged_document_is_read_or_refused_and_never_crashes(read):
    rng, plays, errors, scored_games = random.Random(5), made_up_game().plays[:8], [], 0
    documents = [
        *(writer(plays)[-1] for writer in WRITERS.values()),
        write.nba_scoreboard(),
        write.nba_odds(-3, odds=(1.6, 2.4), opening=-2),
        write.espn_scoreboard(),
        write.espn_summary([], spread=2, moneylines=(120, -140)),
    ]
    for document in documents * 150:
        for game in read([damaged(document, rng)], errors.append):
            scored_games += len(replay(game.plays)) > 0
    assert min(len(errors), scored_games) > 100

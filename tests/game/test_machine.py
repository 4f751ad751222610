import pytest

from tests.game.scripts import after, foul, free_throw, made, missed, period_end, play, reading
from winprob.game.machine import advance
from winprob.game.state import (
    AFTER_TWO,
    AWAY,
    BREAK,
    DEFENSIVE_REBOUND,
    FINAL,
    FREE_THROWS,
    HOME,
    INBOUND,
    JUMP_BALL,
    LIVE,
    NEITHER,
    OFFENSIVE_REBOUND,
    REBOUND,
    SIDE_OUT,
    STEAL,
)

TIP = play("jump_ball", "home", 720)
LATE_LEAD = reading(100, 98, period=4, clock=20)


def ball(state):
    return state.phase, state.ball


def trip(state):
    return state.phase, state.shooter, state.free_throws, state.keeps_ball


def test_a_basket_or_a_turnover_gives_the_ball_away():
    assert ball(after(made("home"))) == ball(after(play("turnover", "home"))) == (LIVE, AWAY)


def test_a_miss_is_loose_until_its_rebound():
    state = after(missed("home"))
    assert (*ball(state), state.shooter, state.off_free_throw) == (REBOUND, NEITHER, HOME, False)
    assert ball(advance(state, play("rebound", "home"))) == (LIVE, HOME)


@pytest.mark.parametrize(
    ("plays", "gained"),
    [
        ([made("home", 3)], INBOUND),
        ([made("home", 2)], AFTER_TWO),
        ([missed("home"), play("rebound", "away")], DEFENSIVE_REBOUND),
        ([missed("away"), play("rebound", "away")], OFFENSIVE_REBOUND),
        ([play("turnover", "home"), play("steal", "away")], STEAL),
        ([play("turnover", "home", stolen=True)], STEAL),
        ([foul("home")], SIDE_OUT),
    ],
)
def test_how_the_ball_was_gained(plays, gained):
    assert (after(*plays).ball, after(*plays).gained) == (AWAY, gained)


def test_a_rebound_logged_after_its_tip_in_changes_nothing():
    assert ball(after(missed("home"), made("home"), play("rebound", "home"))) == (LIVE, AWAY)


def test_a_row_that_is_no_play_returns_the_same_state():
    state = after(missed("home"))
    assert advance(state, play("other", "away", 10, 3, home_score=50)) is state


def test_a_two_shot_trip_ignores_the_dead_ball_rebound():
    plays = [foul("away", "shooting"), free_throw("home", 1, 2, good=False), play("rebound", "home")]
    assert trip(after(plays[0])) == (FREE_THROWS, HOME, 2, False)
    assert trip(after(*plays)) == (FREE_THROWS, HOME, 1, False)
    assert ball(after(*plays, free_throw("home", 2, 2))) == (LIVE, AWAY)
    state = after(*plays, free_throw("home", 2, 2, good=False))
    assert (state.phase, state.shooter, state.off_free_throw) == (REBOUND, HOME, True)


def test_three_shots_are_known_from_the_foul_or_else_from_the_first():
    assert after(foul("away", "shooting", attempts=3)).free_throws == 3
    assert after(foul("away", "shooting"), free_throw("home", 1, 3)).free_throws == 2


def test_an_and_one_undoes_the_change_of_ball():
    assert trip(after(made("home"), foul("away", "shooting"))) == (FREE_THROWS, HOME, 1, False)
    assert trip(after(foul("away", "shooting"), made("home"))) == (FREE_THROWS, HOME, 1, False)
    assert after(made("home"), foul("away", "shooting", clock=380)).free_throws == 2


def test_free_throws_without_numbers_count_down_from_the_foul():
    plays = [foul("away", "shooting"), free_throw("home"), free_throw("home")]
    assert after(*plays[:2]).free_throws == 1
    assert (*ball(after(*plays)), after(*plays).home_score) == (LIVE, AWAY, 2)


def test_free_throws_without_numbers_or_a_foul_come_in_pairs():
    assert trip(after(free_throw("home"))) == (FREE_THROWS, HOME, 1, False)
    assert ball(after(free_throw("home"), free_throw("home"))) == (LIVE, AWAY)
    assert ball(after(made("home"), free_throw("home"))) == (LIVE, AWAY)


def test_a_pair_logged_backwards_still_ends():
    assert ball(after(foul("away", "shooting"), free_throw("home", 2, 2), free_throw("home", 1, 2))) == (
        LIVE,
        AWAY,
    )


@pytest.mark.parametrize(
    ("kind", "shots"), [("flagrant", 2), ("clear_path", 2), ("take", 1), ("away_from_play", 1)]
)
@pytest.mark.parametrize("good", [True, False])
def test_some_fouls_give_shots_and_the_ball(kind, shots, good):
    assert trip(after(foul("away", kind))) == (FREE_THROWS, HOME, shots, True)
    throws = [free_throw("home", attempt + 1, shots, good) for attempt in range(shots)]
    assert ball(after(foul("away", kind), *throws)) == (LIVE, HOME)


def test_an_away_from_play_foul_on_a_basket_does_not_give_the_ball_back():
    plays = made("home"), foul("away", "away_from_play"), free_throw("home", 1, 1, foul="away_from_play")
    assert ball(after(*plays)) == (LIVE, AWAY)


def test_a_technical_leaves_the_ball_where_it_was():
    state = after(made("home"), foul("away", "technical"))
    assert (*ball(state), state.home_technicals, state.away_fouls) == (LIVE, AWAY, 1, 0)
    state = advance(advance(state, free_throw("home", good=False)), play("rebound", "home"))
    assert (*ball(state), state.home_technicals) == (LIVE, AWAY, 0)


def test_a_technical_inside_another_trip():
    plays = [foul("away", "shooting", attempts=3), free_throw("home", 1, 3), foul("home", "technical")]
    assert (after(*plays).free_throws, after(*plays).away_technicals) == (2, 1)
    state = after(*plays, free_throw("away", 1, 1, foul="technical"))
    assert (*trip(state), state.away_technicals, state.away_score) == (FREE_THROWS, HOME, 2, False, 0, 1)


def test_technicals_on_both_sides_cancel():
    state = after(foul("home", "technical"), foul("away", "technical"))
    assert (state.home_technicals, state.away_technicals) == (0, 0)


@pytest.mark.parametrize("listed", [{"period": 2, "clock": 720}, {"period": 1, "clock": 0}])
def test_a_technical_listed_before_its_period_starts(listed):
    plays = [TIP, period_end(1), foul("away", "technical", **listed), play("period_start", None, 720, 2)]
    assert (*ball(after(*plays)), after(*plays).home_technicals) == (LIVE, AWAY, 1)
    state = after(*plays, free_throw("home", foul="technical", period=2, clock=720))
    assert (*ball(state), state.home_technicals, state.home_score) == (LIVE, AWAY, 0, 1)


def test_an_offensive_foul_changes_the_ball_once_and_is_no_team_foul():
    plays = [TIP, foul("home", "offensive"), play("turnover", "home")]
    assert [after(*plays[:2]).ball, after(*plays).ball, after(*plays).home_fouls] == [HOME, AWAY, 0]


def test_the_fifth_team_foul_gives_two_shots_and_the_count_resets():
    fouls = [foul("away", clock=clock) for clock in (600, 500, 400, 300, 200)]
    assert (*ball(after(*fouls[:4])), after(*fouls[:4]).away_fouls_to_give) == (LIVE, HOME, 0)
    assert trip(after(*fouls)) == (FREE_THROWS, HOME, 2, False)
    state = after(*fouls, foul("away", period=2))
    assert (state.phase, state.away_fouls, state.away_fouls_to_give) == (LIVE, 1, 3)


def test_the_second_foul_of_the_last_two_minutes_and_the_fourth_of_overtime_give_two_shots():
    assert after(foul("away", clock=110)).phase == LIVE
    assert after(foul("away", clock=110), foul("away", clock=90)).free_throws == 2
    fouls = [foul("away", clock=clock, period=5) for clock in (280, 250, 220, 190)]
    assert [after(*fouls[:3]).free_throws, after(*fouls).free_throws] == [0, 2]


def test_the_tip_decides_who_starts_each_period():
    starts = [after(TIP, play("period_start", None, 300, period)) for period in (2, 3, 4, 5)]
    assert list(map(ball, starts)) == [(LIVE, AWAY), (LIVE, AWAY), (LIVE, HOME), (JUMP_BALL, NEITHER)]


def test_a_tip_with_no_receiver_goes_to_whoever_has_the_ball_first():
    tip = play("jump_ball", None, 720)
    assert ball(after(tip)) == (JUMP_BALL, NEITHER)
    assert after(tip, missed("away", clock=705)).tip_winner == AWAY
    assert after(tip, foul("away", clock=705)).tip_winner == HOME
    assert after(missed("away", clock=300)).tip_winner == NEITHER


def test_a_steal_logged_just_after_a_jump_ball():
    state = after(TIP, play("jump_ball", "away"), play("turnover", "home"), play("steal", "away"))
    assert (*ball(state), state.tip_winner) == (LIVE, AWAY, HOME)


def test_a_period_start_logged_late_does_not_rewind_the_clock():
    assert after(made("home", period=2, clock=700), play("period_start", None, 720, 2)).clock == 700


def test_a_scoreboard_reading_is_live():
    state = after(missed("home"), reading(50, 48, period=3, clock=61.5, ball="away"))
    assert state[:6] == (3, 61.5, 50, 48, LIVE, AWAY)
    assert ball(after(reading(50, 48, period=4, clock=0))) == (LIVE, NEITHER)


def test_a_period_ends_in_a_break_or_from_the_fourth_with_a_lead_in_the_final():
    assert after(reading(9, 8, period=3), period_end(3)).phase == BREAK
    assert after(reading(9, 9, period=4), period_end(4)).phase == BREAK
    assert after(LATE_LEAD, period_end(4)).phase == FINAL


def test_a_level_game_never_ends():
    assert after(reading(9, 9, period=4), play("game_end", None, 0, 4)).phase == BREAK
    assert after(LATE_LEAD, period_end(4), made("away", period=4, clock=0)).phase == BREAK


@pytest.mark.parametrize(
    "stray",
    [
        play("rebound", "away", 0.3, 4),
        missed("away", period=4, clock=300),
        foul("away", period=2),
        play("period_start", None, 300, 5),
        period_end(5),
        reading(100, 98, period=4, clock=0),
    ],
)
def test_a_stray_row_leaves_the_final_alone(stray):
    assert after(LATE_LEAD, period_end(4), stray)[:5] == (4, 0, 100, 98, FINAL)


def test_play_after_a_premature_end_goes_on():
    assert after(LATE_LEAD, period_end(4), made("away", 3, period=4, clock=9))[:6] == (
        4,
        9,
        100,
        101,
        LIVE,
        HOME,
    )
    assert after(LATE_LEAD, period_end(4), missed("away", period=5, clock=280)).phase == REBOUND


def test_free_throws_at_the_horn_hold_the_final_back():
    horn = {"period": 4, "clock": 0}
    plays = [LATE_LEAD, foul("home", "shooting", **horn), period_end(4), free_throw("away", 1, 2, **horn)]
    assert [after(*plays[:3]).phase, after(*plays).phase] == [FREE_THROWS] * 2
    assert after(*plays, free_throw("away", 2, 2, **horn)).phase == BREAK
    assert after(*plays, free_throw("away", 2, 2, good=False, **horn)).phase == FINAL

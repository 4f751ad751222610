"""When a game is scheduled, live, stalled or abandoned, and what its ticker says of itself."""

import time

import pytest
from msgspec.structs import replace

from tests.services.games import DETAILS, GAME, at_time, made_up, message, readings, scored
from winprob.game.details import Game
from winprob.game.plays import Play
from winprob_services.bus import keys
from winprob_services.bus.messages.inputs import AllPlays, Control, Describe, Put, Rewind

PLAYS = made_up(1).plays


async def test_thirty_seconds_without_a_poll_is_a_stall_until_the_next_one(stack):
    now = time.time()
    assert not (await at_time(stack, now + 29, message(Put, PLAYS[:9]), heard=[("test", now)])).stalled
    assert (await at_time(stack, now + 31, heard=[("test", now)])).stalled
    assert (await at_time(stack, now + 32, heard=[("test", now)])).stalled
    assert not (await at_time(stack, now + 33, heard=[("test", now + 33)])).stalled
    assert [(a.kind, a.status) for a in await stack.announcements()] == [
        ("stall", "raised"),
        ("stall", "cleared"),
    ]


async def test_neither_a_restart_nor_a_message_that_was_held_up_clears_a_stall(stack):
    now = time.time()
    await at_time(stack, now + 31, message(Put, PLAYS[:9]), heard=[("test", now)])
    await stack.restart()
    assert (await at_time(stack, now + 32, message(Describe, DETAILS, at=now))).stalled
    assert [alert.status for alert in await stack.announcements()] == ["raised"]


async def test_a_timeout_and_half_time_are_not_stalls(stack):
    now, plays = time.time(), readings((2, 300, 40, 40), (2, 0, 50, 50), (3, 720, 50, 50))
    assert not (await at_time(stack, now + 299, message(Put, plays[:1], at=now))).stalled
    assert (await at_time(stack, now + 301)).stalled
    assert not (await at_time(stack, now + 1500, message(Put, plays[1:2], at=now + 310))).stalled
    assert (await at_time(stack, now + 1511)).stalled
    # A scoreboard may be set for the third quarter as soon as the second ends.
    assert not (await at_time(stack, now + 2700, message(Put, plays[2:], at=now + 1520))).stalled


async def test_line_ups_and_a_scoreboard_switched_on_do_not_begin_a_game(stack):
    now, waiting = time.time(), [Play("line-up", 1, 720.0, "other"), *readings((1, 720, 0, 0))]
    ticker = await at_time(stack, now + 1800, message(Put, waiting))
    assert (ticker.status, ticker.stalled) == ("scheduled", False)
    tip = message(Put, [Play("2", 1, 720.0, "jump_ball", "home")], at=now + 1800)
    assert (await at_time(stack, now + 1801, tip)).status == "live"


async def test_a_substitution_for_the_next_quarter_leaves_the_ticker_at_half_time(stack):
    half = [play for play in PLAYS if play.period <= 2]
    await stack.send(message(Put, [*half, Play("sub", 3, 720.0, "other", sequence=999)]))
    ticker = await stack.ticker(GAME)
    assert (ticker.period, ticker.clock, ticker.phase) == (2, 0, "break")


async def test_a_game_silent_for_six_hours_is_abandoned_until_a_play_comes(stack):
    now = time.time()
    await at_time(stack, now, message(Put, PLAYS[:9], at=now))
    await stack.restart()
    later = now + 6 * 3600 + 1
    assert (await at_time(stack, later)).status == "abandoned"
    assert (await at_time(stack, later + 1, message(Control, voided=True, at=later))).status == "abandoned"
    assert (await at_time(stack, later + 2, message(Put, PLAYS[9:10], at=later))).status == "live"


async def test_a_backfill_that_stops_short_is_closed_and_comes_back_on_the_board_if_it_goes_on(stack):
    now = time.time()
    await stack.replay(Game(replace(DETAILS, origin="replay"), PLAYS[:9]), is_backfill=True)
    assert (await at_time(stack, now + 400)).status == "abandoned"
    assert await stack.alerts() == []
    live = {"source": "live", "at": now + 400}
    await at_time(stack, now + 401, message(Describe, DETAILS, **live), message(Put, PLAYS[:20], **live))
    assert await stack.bus.redis.zrange(keys.BOARD, 0, -1) == [GAME.encode()]


@pytest.mark.parametrize("source", ["nba", "http"])
async def test_a_file_backfilled_later_leaves_a_game_as_it_was_aired(stack, source):
    live = {"source": source, "rank": 1}
    await stack.send(message(Describe, DETAILS, source == "http", **live), message(Put, PLAYS, **live))
    totals, filed = await stack.bus.redis.hgetall(keys.TOTALS), {"source": "file", "is_backfill": True}
    await stack.send(
        message(Describe, replace(DETAILS, origin="replay", home_spread=-4), **filed),
        message(AllPlays, PLAYS[1:], **filed),
        message(Rewind, **filed),
    )
    ticker = await stack.ticker(GAME)
    assert (ticker.source, ticker.origin) == (source, "live")
    assert await stack.rows(GAME) == scored(Game(DETAILS, PLAYS))
    assert await stack.bus.redis.hgetall(keys.TOTALS) == totals


async def test_a_replay_of_a_game_that_a_feed_only_listed_is_marked(stack):
    await stack.send(message(Describe, DETAILS, source="nba"))
    await stack.replay(Game(replace(DETAILS, origin="replay"), PLAYS[:9]), source="file")
    assert (await stack.ticker(GAME)).origin == "replay"


async def test_a_backfilled_game_with_no_plays_does_not_wait_for_its_tip(stack):
    await stack.send(message(Describe, replace(DETAILS, origin="replay"), is_backfill=True))
    assert (await at_time(stack, time.time() + 400)).status == "abandoned"


async def test_a_hold_freezes_neither_the_feeds_health_nor_the_operators_decisions(stack):
    now = time.time()
    await at_time(stack, now, message(Describe, DETAILS), message(Put, PLAYS[:9]), heard=[("test", now)])
    frozen = await at_time(stack, now + 1, message(Control, held=True), heard=[("test", now)])
    assert await at_time(stack, now + 31, heard=[("test", now)]) == replace(frozen, stalled=True)
    decision = message(Control, home_spread=7, voided=True)
    waiting = await at_time(stack, now + 32, decision, heard=[("test", now + 32)])
    assert waiting == replace(frozen, typed_spread=7, voided=True)
    assert (await at_time(stack, now + 33, message(Control, held=False))).home_spread == 7

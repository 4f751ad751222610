import time

from msgspec.structs import replace

from tests.services.games import DETAILS, GAME, at_time, made_up, message, readings
from winprob.game.details import Details
from winprob_services.bus.messages.inputs import Control, Describe, Put

PLAYS = made_up(1).plays
OTHER_IDS = [replace(play, play_id=f"b{play.play_id}") for play in PLAYS]


def first(plays, at):
    return message(Put, plays, source="first", rank=0, at=at)


def second(plays, at):
    return message(Put, plays, source="second", rank=1, at=at)


async def test_a_silent_source_gives_way_and_comes_back_once_it_has_caught_up(stack):
    now = time.time()
    ticker = await at_time(stack, now, second(OTHER_IDS[:20], now), first(PLAYS[:20], now))
    assert ticker.source == "first"
    heard = [("first", now), ("second", now + 31)]
    ticker = await at_time(stack, now + 31, second(OTHER_IDS[20:30], now + 31), heard=heard)
    assert (ticker.source, ticker.rows, ticker.stalled) == ("second", 30, False)
    assert (await at_time(stack, now + 32, first(PLAYS[20:25], now + 32))).source == "second"
    assert (await at_time(stack, now + 33, first(PLAYS[25:30], now + 33))).source == "first"
    assert stack.registry.get_sample_value("winprob_model_failovers_total", {"source": "second"}) == 1


async def test_a_source_with_heartbeats_but_no_plays_gives_way(stack):
    now = time.time()
    await at_time(stack, now, first(PLAYS[:20], now), second(OTHER_IDS[:20], now))
    ticker = await at_time(stack, now + 31, second(OTHER_IDS[20:], now + 31), heard=[("first", now + 31)])
    assert (ticker.source, ticker.status) == ("second", "final")


async def test_a_pinned_source_stays_on_air(stack):
    await stack.send(first(PLAYS[:20], None), second(OTHER_IDS[:10], None), message(Control, pinned="second"))
    assert len(await stack.rows(GAME)) == 10
    await stack.send(message(Control, pinned=""))
    assert len(await stack.rows(GAME)) == 20


async def test_one_stray_play_does_not_take_a_game_off_its_feed_at_the_next_timeout(stack):
    now = time.time()
    await at_time(stack, now, first(PLAYS[:19], now), second(readings((4, 100, 2, 0)), now))
    assert (await at_time(stack, now + 90, first(PLAYS[19:20], now + 5))).source == "first"


async def test_a_game_comes_back_from_a_source_that_ran_ahead_and_died(stack):
    now = time.time()
    stray = second(readings((4, 100, 2, 0)), now + 5)
    assert (await at_time(stack, now + 90, first(PLAYS[:19], now), stray)).source == "second"
    assert (await at_time(stack, now + 400, first(PLAYS[19:20], now + 400))).source == "first"


async def test_each_detail_comes_from_the_most_preferred_source_that_has_it(stack):
    preferred = message(Describe, Details(GAME, home_spread=4), source="first")
    await stack.send(preferred, message(Describe, DETAILS, source="second", rank=1))
    ticker = await stack.ticker(GAME)
    assert (ticker.home, ticker.home_spread) == ("SAS", 4)

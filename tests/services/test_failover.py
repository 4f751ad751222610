import time

from msgspec.structs import replace

from tests.services.games import DETAILS, GAME, made_up, message, readings
from winprob.game.details import Details
from winprob_services.bus.inputs import Control, Describe, Heard, Put

PLAYS = made_up(1).plays
OTHER_IDS = [replace(play, play_id=f"b{play.play_id}") for play in PLAYS]


def first(plays, at):
    return message(Put, plays, source="first", rank=0, at=at)


def second(plays, at):
    return message(Put, plays, source="second", rank=1, at=at)


async def at_time(stack, at, *messages, heard=()):
    await stack.publisher.publish(messages)
    await stack.settle(at, [Heard(GAME, *one) for one in heard])
    return await stack.ticker(GAME)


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


async def test_thirty_seconds_without_a_poll_is_a_stall_until_the_next_one(stack):
    now = time.time()
    assert not (await at_time(stack, now + 29, first(PLAYS[:9], now), heard=[("first", now)])).stalled
    assert (await at_time(stack, now + 31, heard=[("first", now)])).stalled
    assert (await at_time(stack, now + 32, heard=[("first", now)])).stalled
    assert not (await at_time(stack, now + 33, heard=[("first", now + 33)])).stalled
    assert [(a.kind, a.status) for a in await stack.announcements()] == [
        ("stall", "raised"),
        ("stall", "cleared"),
    ]


async def test_a_timeout_and_half_time_are_not_stalls(stack):
    now, plays = time.time(), readings((2, 300, 40, 40), (2, 0, 50, 50))
    assert not (await at_time(stack, now + 299, first(plays[:1], now))).stalled
    assert (await at_time(stack, now + 301)).stalled
    assert not (await at_time(stack, now + 1500, first(plays[1:], now + 310))).stalled
    assert (await at_time(stack, now + 1511)).stalled


async def test_a_game_silent_for_six_hours_is_abandoned_until_it_goes_on(stack):
    now = time.time()
    await at_time(stack, now, first(PLAYS[:9], now))
    await stack.restart()
    later = now + 6 * 3600 + 1
    assert (await at_time(stack, later)).status == "abandoned"
    assert (await at_time(stack, later + 1, first(PLAYS[9:10], later + 1))).status == "live"


async def test_each_detail_comes_from_the_most_preferred_source_that_has_it(stack):
    preferred = message(Describe, Details(GAME, home_spread=4), source="first")
    await stack.send(preferred, message(Describe, DETAILS, source="second", rank=1))
    ticker = await stack.ticker(GAME)
    assert (ticker.home, ticker.home_spread) == ("SAS", 4)

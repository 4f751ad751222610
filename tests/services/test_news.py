"""Which alerts are announced: the fresh ones, whatever else arrives with them, and no others."""

import time

import pytest
from msgspec.structs import replace

from tests.services.games import COLLAPSE, DETAILS, GAME, follow, message
from winprob.game.points import Point
from winprob_services.bus.hiding import set_hidden
from winprob_services.bus.messages.inputs import AllPlays, Control, Delete, Put, PutPoints
from winprob_services.model.settings import ModelSettings

POINTS = [Point("1", 0.95, 1, 400.0), Point("2", 0.3, 1, 390.0)]


async def announced(stack):
    return [(alert.kind, alert.status) for alert in await stack.announcements()]


@pytest.mark.parametrize(
    "beside",
    [
        lambda: message(AllPlays, COLLAPSE[:2], source="backup", rank=1),
        lambda: message(PutPoints, "espn", POINTS, whole=True),
        lambda: message(PutPoints, "espn", POINTS, is_backfill=True),
    ],
)
async def test_catching_up_with_another_list_does_not_mute_a_live_play(stack, beside):
    await follow(stack, COLLAPSE[:3])
    await stack.send(message(Put, COLLAPSE[3:4]), beside())
    assert await announced(stack) == [("swing", "raised"), ("collapse", "raised")]


async def test_a_live_play_on_the_heels_of_a_backfill_is_announced(stack):
    await stack.send(message(AllPlays, COLLAPSE[:3], is_backfill=True), message(Put, COLLAPSE[3:4]))
    assert await announced(stack) == [("swing", "raised"), ("collapse", "raised")]


async def test_a_backlog_is_not_made_fresh_by_the_messages_behind_it(stack):
    await stack.stop()
    await stack.publisher.publish([message(Put, COLLAPSE, at=time.time() - 600)])
    await stack.publisher.tick(time.time())
    stack.start()
    await stack.settle()
    assert (len(await stack.alerts()), await announced(stack)) == (3, [])


async def test_an_outside_forecast_of_the_first_quarter_is_no_news_in_the_fourth(stack):
    await follow(stack, COLLAPSE[:3])
    await stack.send(message(PutPoints, "slow", POINTS))
    assert (len(await stack.alerts()), await announced(stack)) == (3, [])


@pytest.mark.parametrize(("hidden_s", "news"), [(10, 3), (3600, 0)])
async def test_a_game_shown_again_announces_only_what_is_still_news(stack, clock, hidden_s, news):
    await follow(stack, COLLAPSE[:3])
    await set_hidden(stack.bus, await stack.ticker(GAME), True)
    await stack.send(message(Put, COLLAPSE[3:]))
    assert await announced(stack) == []
    clock.now += hidden_s
    await set_hidden(stack.bus, await stack.ticker(GAME), False)
    await stack.settle()
    await stack.settle()
    assert (len(await stack.alerts()), len(await announced(stack))) == (3, news)


async def test_a_correction_long_after_the_final_retracts_but_raises_nothing_on_air(stack, clock):
    await follow(stack, COLLAPSE)
    clock.now += 3600
    await stack.send(message(Put, [replace(play, away_score=105) for play in COLLAPSE[3:]]))
    assert (await announced(stack))[3:] == [("swing", "retracted")]


async def test_a_change_of_model_neither_retracts_nor_repeats_on_air(stack):
    await follow(stack, COLLAPSE[:4])
    await stack.restart(ModelSettings(model="brownian"))
    await stack.settle()
    assert len(await announced(stack)) == 2
    assert {alert.forecaster for alert in await stack.alerts() if alert.status == "raised"} == {"brownian"}


async def test_a_hold_keeps_out_a_play_that_comes_in_its_batch(stack):
    await follow(stack, COLLAPSE[:3])
    before = await stack.ticker(GAME)
    await stack.send(message(Control, held=True), message(Put, COLLAPSE[3:4]))
    assert await stack.ticker(GAME) == replace(before, held=True)
    assert before.home == DETAILS.home


async def test_what_was_announced_is_still_withdrawn_once_its_game_is_hidden(stack):
    await follow(stack, COLLAPSE[:4])
    await set_hidden(stack.bus, await stack.ticker(GAME), True)
    await stack.send(message(Delete, ["4"]))
    assert (await announced(stack))[2:] == [("swing", "retracted"), ("collapse", "retracted")]

"""The story of a stored game."""

from msgspec import to_builtins
from msgspec.structs import replace

from tests.gateway.delays import wait
from tests.gateway.serving import begin, play
from tests.services.games import GAME, message, scored
from tests.story.games import with_players
from winprob.game.details import Game
from winprob.game.plays import Player
from winprob.models import load_model
from winprob.story.game import story
from winprob_services.bus.messages.inputs import Delete, Put

WHOLE = with_players(2, GAME, home_spread=-9)
BASKETS = [one for one in WHOLE.plays if one.points]


def with_another_passer(basket):
    return replace(basket, assisted_by=Player("New Passer", "9"))


async def check(gateway, plays, query="", **options):
    told = story(load_model(), WHOLE.details, plays, scored(Game(WHOLE.details, plays)), **options)
    shown = await gateway.get(f"games/{GAME}/story?{query}")
    assert len(told.players) >= 6
    for ours, theirs in zip(shown["players"], to_builtins(told.players), strict=True):
        assert ours == ours | theirs
    assert (shown["unassigned"], shown["excitement"]) == (told.unassigned, told.excitement)
    assert [(row["play_id"], row["wpa"], row["p_home"]) for row in shown["biggest_plays"]] == [
        (row.play_id, row.wpa, row.p_home) for row in told.biggest_plays
    ]


async def test_it_is_as_held_or_delayed_though_nobody_asked_at_the_time(clock, stack, gateway):
    await begin(stack, WHOLE, 60)
    await gateway.control(held=True)
    await wait(stack, gateway, clock, 5)
    await stack.send(message(Put, [with_another_passer(BASKETS[0])]), message(Delete, [BASKETS[1].play_id]))
    await play(stack, WHOLE, 60)
    await check(gateway, WHOLE.plays[:60])

    await gateway.control(held=False)
    await stack.settle()
    await wait(stack, gateway, clock, 20)
    ended = [
        with_another_passer(one) if one is BASKETS[0] else one for one in WHOLE.plays if one is not BASKETS[1]
    ]
    await stack.send(message(Put, [with_another_passer(BASKETS[2])]))
    await check(gateway, ended, "delay=10")
    corrected = [with_another_passer(one) if one is BASKETS[2] else one for one in ended]
    await check(gateway, corrected)
    await check(gateway, corrected, "no_spread=true", no_spread=True)

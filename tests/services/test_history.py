"""What is kept so that a delayed view can be rebuilt, and when it is let go."""

from tests.services.games import GAME, made_up, message, scored
from winprob.game.details import Game
from winprob.game.points import Point
from winprob_services.bus import keys, timelines
from winprob_services.bus.limits import HISTORY_S
from winprob_services.bus.messages.inputs import Control, Delete, Put, PutPoints

GAME_SO_FAR = made_up(1)


async def rows_at(stack, ticker):
    return (await timelines.read(stack.bus, GAME, ticker.version)).rows.get(ticker.forecaster)


async def test_a_recent_version_survives_corrections_and_the_final(stack, clock):
    details, plays = GAME_SO_FAR
    await stack.replay(Game(details, plays[:10]))
    old = await stack.ticker(GAME)
    await stack.send(message(Put, plays[10:20]))
    clock.now += HISTORY_S + 1
    await stack.send(message(Put, plays[20:30]))
    recent = await stack.ticker(GAME)
    await stack.send(message(Delete, ["2"]), message(Put, plays[30:]))
    assert await rows_at(stack, recent) == scored(GAME_SO_FAR)[:30]
    assert await rows_at(stack, old) is None


async def test_a_held_version_survives_however_long_the_hold(stack, clock):
    details, plays = GAME_SO_FAR
    await stack.replay(Game(details, plays[:10]))
    await stack.send(message(Control, held=True))
    await stack.send(message(Put, plays[10:20]))
    clock.now += HISTORY_S + 1
    await stack.send(message(Put, plays[20:]))
    assert await rows_at(stack, await stack.ticker(GAME)) == scored(GAME_SO_FAR)[:10]


async def test_updates_are_kept_by_age(stack, clock):
    for play in GAME_SO_FAR.plays[:4]:
        await stack.send(message(Put, [play]))
        clock.now += 0.4 * HISTORY_S
    await stack.settle()
    assert [update.number for update in await stack.updates() if update.kind == "game"][:3] == [2, 3, 4]


async def test_a_backfill_leaves_a_few_games_on_an_idle_board_and_none_beside_real_ones(stack):
    async def board():
        return {game_id.decode() for game_id in await stack.bus.redis.zrange(keys.BOARD, 0, -1)}

    for number in range(14):
        await stack.replay(made_up(number, f"g{number}", origin="replay"), is_backfill=True)
    assert await board() == {f"g{number}" for number in range(2, 14)}
    await stack.send(message(Put, GAME_SO_FAR.plays[:5]))
    await stack.replay(made_up(0, "later", origin="replay"), is_backfill=True)
    assert await board() == {GAME}


async def test_a_series_that_is_restated_again_and_again_does_not_keep_every_version(stack, clock):
    for version in range(1, 15):
        points = [Point(f"{n}", version / 100, sequence=n) for n in range(2000)]
        await stack.send(message(PutPoints, "pundit", points, series=True))
        clock.now += HISTORY_S + 1
    names = stack.bus.keys_of(GAME)
    assert max([await stack.bus.redis.llen(key(GAME)) for key in (names.journal, names.timeline)]) < 8
    assert [row.p_home for row in await stack.rows(GAME)] == [0.14] * 2000

"""Replaying games that Redis already has."""

import asyncio
import json

import pytest

from tests.feeds import providers as write
from tests.feeds.providers import ESPN_ID, NBA_ID, comeback
from tests.ingest import site as pages
from tests.ingest.ingesting import counted, ingesting, replayed, ticker_when
from tests.needs import command
from tests.stack import eventually, stack_on_a_new_server, started
from winprob_services.bus import keys

PLAYS = comeback()
PLAY_BY_PLAY = pages.play_by_play(NBA_ID)
STILL = "0.001"  # So slow that a replay shows only its first play.


@pytest.fixture
def file(tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(write.nba_play_by_play(PLAYS)))
    return tmp_path / "game.json"


async def announced(stack):
    return [(alert.id, alert.status) for alert in await stack.announcements()]


async def follow_live(stack, site, **options):
    site.put(pages.SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site, **options):
        for count in (3, 20, len(PLAYS)):
            site.put(PLAY_BY_PLAY, write.nba_play_by_play(PLAYS[:count]))
            await ticker_when(stack, NBA_ID, rows=count)


@pytest.mark.parametrize("past_game", [False, True])
async def test_a_second_rehearsal_shows_the_game_and_its_alerts_again(stack, site, file, past_game):
    site.put(PLAY_BY_PLAY, json.loads(file.read_text()))
    await replayed(stack.bus, file, speed="2000")
    rows, first = await stack.rows(NBA_ID), await announced(stack)
    totals = await stack.bus.redis.hgetall(keys.TOTALS)
    assert first

    source = f"nba:{NBA_ID}" if past_game else file
    async with ingesting(stack.bus, source, site=site, speed=STILL):
        await ticker_when(stack, NBA_ID, status="live", rows=1, alerts=[])
    assert await announced(stack) == first
    await stack.restart()
    await replayed(stack.bus, source, site=site, speed="2000")
    again = (await announced(stack))[len(first) :]
    assert {status for _, status in again} == {"raised"}
    assert set(again) & set(first)  # A busy machine can batch plays, and so pass over an alert.
    assert await stack.rows(NBA_ID) == rows
    assert (await counted(stack), await stack.bus.redis.hgetall(keys.TOTALS)) == (1, totals)
    assert await stack.rejected() == []


async def test_the_same_command_twice_plays_twice(stack, file):
    for times in (1, 2):
        await replayed(stack.bus, file, speed="2000", start_at="Q4")
        kinds = [alert.kind for alert in await stack.announcements()]
        assert kinds.count("peaked_and_lost") == times


async def test_a_stopped_rehearsal_goes_back_and_so_do_espns_probabilities(stack, tmp_path):
    (file := tmp_path / "espn.json").write_text(json.dumps(write.espn_summary(PLAYS)))
    for start_at, period in (("Q4", 4), ("Q2", 2)):
        async with ingesting(stack.bus, file, speed=STILL, start_at=start_at):
            ticker = await ticker_when(stack, ESPN_ID, period=period, clock=700)
        await stack.settle()
        assert len(await stack.rows(ESPN_ID, "espn")) == ticker.rows
    assert "retracted" not in {alert.status for alert in await stack.announcements()}


async def test_an_ingest_that_is_killed_resumes(stack, redis_url, file):
    options = "--speed", STILL, "--start-at", "Q4", "--port", 0, "--redis-url", redis_url
    with started(command("ingest", file, *options)) as process:
        ticker = await ticker_when(stack, NBA_ID, period=4, clock=700)
        process.kill()
        await asyncio.to_thread(process.wait)
    async with ingesting(stack.bus, file, speed=STILL, start_at="Q4"):
        await ticker_when(stack, NBA_ID, rows=ticker.rows + 1)
    async with ingesting(stack.bus, file, speed=STILL, start_at="Q4"):
        await ticker_when(stack, NBA_ID, rows=ticker.rows)


async def test_a_replica_that_stops_does_not_end_the_others_rehearsal(stack, file):
    async with ingesting(stack.bus, file, speed=STILL):
        await ticker_when(stack, NBA_ID, rows=1)
        for rows in (2, 3):
            await eventually(lambda: stack.bus.redis.keys(keys.rehearsal("*")))
            async with ingesting(stack.bus, file, speed=STILL):
                await ticker_when(stack, NBA_ID, rows=rows)


async def test_no_replay_touches_a_game_that_was_followed_live(stack, site, tmp_path, caplog):
    await follow_live(stack, site, record=str(recording := tmp_path / "recording"))
    (file := tmp_path / "espn.json").write_text(json.dumps(write.espn_summary(PLAYS[:-4], spread=-9)))
    before = await stack.ticker(NBA_ID)
    for source, speed in ((file, "max"), (file, STILL), (f"nba:{NBA_ID}", STILL), (recording, "1000")):
        caplog.clear()
        assert await replayed(stack.bus, source, site=site, speed=speed) == 0
        [line] = caplog.messages
        assert f"followed live, such as {NBA_ID}" in line
    assert await stack.ticker(NBA_ID) == before
    assert (before.origin, await stack.bus.redis.hlen(keys.GAMES)) == ("live", 1)


async def test_a_game_is_live_once_it_is_followed_whatever_came_before(stack, site, file):
    async with ingesting(stack.bus, file, speed=STILL):
        await ticker_when(stack, NBA_ID, rows=1, origin="replay")
    site.put(pages.SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site):
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(PLAYS[:3]))
    await stack.settle()
    assert (await stack.ticker(NBA_ID)).origin == "live"


async def test_a_recording_can_be_rehearsed_twice(stack, site, tmp_path):
    await follow_live(stack, site, record=str(tmp_path))
    async with stack_on_a_new_server() as again:
        await replayed(again.bus, tmp_path, speed="max")
        async with ingesting(again.bus, tmp_path, speed="0.00001"):
            await ticker_when(again, NBA_ID, rows=3, status="live")
            # A second process finds the rehearsal under way, as one that follows a crash does.
            async with ingesting(again.bus, tmp_path, speed="0.00001"):
                await ticker_when(again, NBA_ID, rows=20)
        await replayed(again.bus, tmp_path, speed="1000")
        assert await again.rows(NBA_ID) == await stack.rows(NBA_ID)
        assert (await counted(again), await again.rejected()) == (1, [])

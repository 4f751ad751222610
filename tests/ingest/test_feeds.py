"""Following a made-up game on loopback sites: lines, identity, failover, recording."""

import asyncio
import logging
import os
import signal
import time
from contextlib import ExitStack

import pytest

from tests.feeds import providers as write
from tests.feeds.providers import ESPN_ID, NBA_ID, UUID, comeback, made_up_game
from tests.ingest.ingesting import (
    clean_rows,
    counted,
    essentials,
    ingesting,
    replayed,
    ticker_when,
)
from tests.ingest.site import (
    ESPN_SCOREBOARD,
    KEY,
    ODDS,
    SCHEDULE,
    SCOREBOARD,
    SUBSCRIBE,
    answer,
    events,
    hang,
    play_by_play,
    summary,
)
from tests.stack import eventually, running, stack_on, stack_on_a_new_server
from winprob.feeds.nba import live as nba_live
from winprob_services.bus import keys
from winprob_services.model.settings import ModelSettings

PLAY_BY_PLAY, SUMMARY, EVENTS = play_by_play(NBA_ID), summary(ESPN_ID), events(UUID)


@pytest.fixture
def plays():
    return made_up_game().plays


def nba_rows(plays, **details):
    return clean_rows(*nba_live.read_play_by_play(write.nba_play_by_play(plays)), **details)


async def test_a_night_from_the_line_to_the_final_and_on_to_the_next_day(stack, site, plays):
    site.put(SCOREBOARD, write.nba_scoreboard(1))
    site.put(ODDS, write.nba_odds(-3, -4, -20))
    async with ingesting(stack.bus, "nba", site=site) as ingest:
        pregame = await ticker_when(stack, NBA_ID, home_spread=-4)
        assert (pregame.status, pregame.home, pregame.origin) == ("scheduled", "NYK", "live")
        await site.polled(PLAY_BY_PLAY)
        assert ingest.metric("errors_total", source="nba", cause="403") == 0  # It has yet to start.
        site.put(ODDS, write.nba_odds(-5))
        await ticker_when(stack, NBA_ID, home_spread=-5)
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:50]))  # The scoreboard is behind.
        await site.show(ODDS, write.nba_odds(-12))
    async with ingesting(stack.bus, "nba", site=site) as ingest:
        await site.show(ODDS, write.nba_odds(-14, opening=-1))
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        await ticker_when(stack, NBA_ID, status="final")
        assert essentials(await stack.rows(NBA_ID)) == essentials(nba_rows(plays, home_spread=-5))
        assert ingest.metric("lag_seconds_count", source="nba") == 1

        site.put(ODDS, write.nba_odds(2, game_id="0022600140"))
        site.put(SCOREBOARD, write.nba_scoreboard(1, "0022600140", time.time() + 36_000))
        await ticker_when(stack, "0022600140", status="scheduled", home_spread=2)
        assert not site.asked[play_by_play("0022600140")]


async def test_joining_late_gives_the_timeline_the_opening_line_and_no_stale_alerts(stack, site):
    plays = [play for play in comeback() if (play.period, -play.clock) < (4, -400)]
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    site.put(ODDS, write.nba_odds(-25, opening=0))
    async with ingesting(stack.bus, "nba", site=site):
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        ticker = await ticker_when(stack, NBA_ID, rows=len(plays), home_spread=0)
    clean = nba_rows(plays, home_spread=0)
    assert essentials(await stack.rows(NBA_ID)) == essentials(clean)
    assert ticker.max_p_home == pytest.approx(max(row.p_home for row in clean), abs=1e-5)
    assert await stack.alerts()
    assert await stack.announcements() == []


async def test_a_postponed_game_ends_without_entering_the_calibration(stack, site, plays):
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site):
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:100]))
        site.put(SCOREBOARD, write.nba_scoreboard(1, text="PPD"))
        await ticker_when(stack, NBA_ID, status="postponed")
        assert await counted(stack) == 0
        site.put(SCOREBOARD, write.nba_scoreboard(2, tip_off=write.TIP_OFF + 86_400))
        site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        await ticker_when(stack, NBA_ID, status="final")


async def test_retry_after_is_obeyed(stack, site, plays):
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site):
        await site.trouble(PLAY_BY_PLAY, answer(429, Retry_After="1"))
    first, second = site.asked[PLAY_BY_PLAY][:2]
    assert second - first > 0.99


async def test_a_game_or_a_feed_that_hangs_holds_up_no_other(stack, site, plays):
    scoreboard = write.nba_scoreboard(2, "0022600001")
    scoreboard["scoreboard"]["games"] += [{"gameId": 5}, *write.nba_scoreboard(2)["scoreboard"]["games"]]
    site.put(SCOREBOARD, scoreboard)
    site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
    for path in (play_by_play("0022600001"), ODDS, ESPN_SCOREBOARD, SCHEDULE, SUBSCRIBE):
        site.troubles[path].append(hang)
    async with ingesting(stack.bus, "sportradar", "espn", "nba", site=site, feed_timeout=600):
        await ticker_when(stack, NBA_ID, status="final")
    assert "entry 2 of the schedule" in (await stack.rejected())[0]


async def test_espn_lets_the_nba_name_the_game_and_is_shown_beside_us(stack, site, plays):
    tonight = time.time() + 1000
    site.put(SCOREBOARD, write.nba_scoreboard(3, "0022600001", tonight - 86_400))
    site.put(ESPN_SCOREBOARD, write.espn_scoreboard("pre", tonight))
    site.put(SUMMARY, write.espn_summary([], "pre", tonight, spread=3.5))
    async with ingesting(stack.bus, "espn", "nba", site=site, poll_seconds=0.002):
        await site.polled(SUMMARY)
        site.put(SCOREBOARD, write.nba_scoreboard(1, tip_off=tonight))
        await ticker_when(stack, NBA_ID, home_spread=3.5)
        site.put(SUMMARY, write.espn_summary(plays, "post", tonight, spread=9))
        ticker = await ticker_when(stack, NBA_ID, status="final", source="espn", home_spread=3.5)
    assert await stack.ticker(ESPN_ID) is None
    assert len(await stack.rows(NBA_ID, "espn")) == ticker.rows
    assert (await counted(stack), await counted(stack, forecaster="espn")) == (1, 1)


async def test_failover_keeps_one_ticker_and_raises_each_alert_once(bus, site):
    async with stack_on_a_new_server() as clean:
        await clean.replay(nba_live.read_play_by_play(write.nba_play_by_play(plays := comeback())))
        expected = await clean.alerts()
    assert "collapse" in {alert.kind for alert in expected}
    switch = next(k for k, play in enumerate(plays) if play.period == 4) + 2
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    site.put(SCHEDULE, {"games": [write.sportradar_game()]})
    site.put(EVENTS, write.sportradar_play_by_play(plays[:3]))
    async with (
        stack_on(bus, ModelSettings(stall_silence=2)) as stack,
        ingesting(bus, "sportradar", "nba", site=site),
    ):
        await ticker_when(stack, NBA_ID, rows=3)
        for count in range(4, switch + 1):
            await site.push(write.sportradar_push(plays[count - 1]))
            await ticker_when(stack, NBA_ID, rows=count)
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:switch]))
        await ticker_when(stack, NBA_ID, rows=switch, source="sportradar")

        site.has_stream = False
        del site.pages[EVENTS]
        await site.drop_stream()
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[: switch + 3]))
        await ticker_when(stack, NBA_ID, source="nba", rows=switch + 3, stalled=False)
        site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        await ticker_when(stack, NBA_ID, status="final")
        site.put(EVENTS, write.sportradar_play_by_play(plays, "closed"))
        await ticker_when(stack, NBA_ID, status="final", source="sportradar")

        assert await bus.redis.hkeys(keys.GAMES) == [NBA_ID.encode()]
        assert await counted(stack) == 1
        announced = [alert for alert in await stack.announcements() if alert.kind != "stall"]
        assert sorted((a.kind, a.side, a.status) for a in announced) == sorted(
            (a.kind, a.side, "raised") for a in expected
        )


async def test_a_silent_stream_is_resumed_and_the_key_stays_where_it_belongs(stack, site, plays, caplog):
    caplog.set_level(logging.DEBUG)
    async with ingesting(stack.bus, "sportradar", site=site):
        await site.push(*map(write.sportradar_push, plays[:5]), {"payload": 5})
        await ticker_when(stack, NBA_ID, rows=5)
        site.beating = False
        await site.push(b'{"heartbeat": {"interval": 100}}')
        await eventually(lambda: len(site.streams) > 1)
        site.beating = True

        async def resumed():  # On a busy machine the new connection too can miss its heartbeats.
            await site.push(*map(write.sportradar_push, plays[3:9]))
            await stack.settle()
            return (await stack.ticker(NBA_ID)).rows == 9

        await eventually(resumed)
    assert site.subscriptions[:2] == [{}, {"resumeSessionId": "s1"}]
    assert site.stream_headers
    assert not any(KEY in str(headers) for headers in site.stream_headers)
    assert "no answer in time" in caplog.text
    assert KEY not in caplog.text + str(list(site.asked))
    assert "token=secret" not in caplog.text


async def test_a_plan_with_no_stream_is_polled(stack, site, plays):
    site.has_stream = False
    site.put(SCHEDULE, {"games": [write.sportradar_game("closed")]})
    site.put(EVENTS, write.sportradar_play_by_play(plays, "closed"))
    async with ingesting(stack.bus, "sportradar", site=site):
        await ticker_when(stack, NBA_ID, status="final", rows=len(plays))
    assert await stack.announcements() == []


async def test_a_recording_replays_to_the_same_timelines(stack, site, plays, tmp_path):
    site.put(SCOREBOARD, write.nba_scoreboard(1))
    site.put(ODDS, write.nba_odds(-6))
    async with ingesting(stack.bus, "sportradar", "nba", site=site, record=str(tmp_path)):
        await ticker_when(stack, NBA_ID, home_spread=-6)
        await site.push(*map(write.sportradar_push, plays[:30]))
        await ticker_when(stack, NBA_ID, rows=30)
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:20]))
        await site.show(ODDS, write.nba_odds(-15))
        site.put(EVENTS, write.sportradar_play_by_play(plays, "closed"))
        await ticker_when(stack, NBA_ID, status="final")
    for options in ({"speed": "max"}, {"speed": "50"}, {"speed": "0.0001", "start_at": "OT3"}):
        async with stack_on_a_new_server() as again:
            assert await replayed(again.bus, tmp_path, **options) == 0
            ticker = await again.ticker(NBA_ID)
            assert (ticker.origin, ticker.home_spread, set(ticker.sources)) == (
                "replay",
                -6,
                {"sportradar", "nba"},
            )
            assert await again.rows(NBA_ID) == await stack.rows(NBA_ID)
            assert await replayed(again.bus, tmp_path, speed="max") == 0
            assert (await again.ticker(NBA_ID)).version == ticker.version


async def test_a_past_game_is_fetched_once_and_replayed(stack, site, plays):
    site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
    site.troubles[PLAY_BY_PLAY].append(answer(500))
    assert await replayed(stack.bus, f"nba:{NBA_ID}", "nba:0022600999", site=site, speed="100000") == 1
    ticker = await stack.ticker(NBA_ID)
    assert (ticker.status, ticker.origin, ticker.home, ticker.rows) == ("final", "replay", "NYK", len(plays))
    assert "nba:0022600999: HTTP 403" in (await stack.rejected())[0]


async def test_two_replicas_on_one_feed_are_harmless(stack, site, plays):
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site), ingesting(stack.bus, "nba", site=site):
        for count in (100, 101, 300, len(plays)):
            await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:count]))
        await ticker_when(stack, NBA_ID, status="final")
    assert essentials(await stack.rows(NBA_ID)) == essentials(nba_rows(plays))
    assert await counted(stack) == 1


async def test_an_event_pushed_in_mid_game_before_rest_has_answered_is_no_swing(stack, site):
    plays = comeback()
    async with ingesting(stack.bus, "sportradar", site=site):
        await site.push(write.sportradar_push(plays[10]))
        await ticker_when(stack, NBA_ID, rows=1, home_score=plays[10].home_score)
        assert await stack.announcements() == []
        site.put(EVENTS, write.sportradar_play_by_play(plays[:10]))
        await ticker_when(stack, NBA_ID, rows=11, home_score=plays[10].home_score)
    assert "swing" not in {alert.kind for alert in await stack.announcements()}


async def test_a_poll_waits_out_a_full_server_and_loses_nothing(stack, site, plays):
    site.put(SCOREBOARD, write.nba_scoreboard(2))
    async with ingesting(stack.bus, "nba", site=site) as ingest:
        await site.show(PLAY_BY_PLAY, write.nba_play_by_play(plays[:10]))
        await stack.bus.redis.config_set("maxmemory", 1)
        site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        await eventually(lambda: ingest.metric("pushed_back_total", source="nba"))
        await stack.bus.redis.config_set("maxmemory", 0)
        await ticker_when(stack, NBA_ID, status="final", rows=len(plays))


async def test_the_command_follows_three_feeds_and_survives_a_killed_ingest(site, plays, tmp_path):
    site.put(SCOREBOARD, write.nba_scoreboard(1))
    site.put(ODDS, write.nba_odds(-6))
    site.put(ESPN_SCOREBOARD, write.espn_scoreboard("pre"))
    site.put(SCHEDULE, {"games": [write.sportradar_game("scheduled")]})
    env = {f"WINPROB_{name.upper()}": str(value) for name, value in site.settings.items()}
    env["WINPROB_POLL_SECONDS"] = "0.1"

    async def shows(**fields):
        games = await asyncio.to_thread(run.get, "/api/v1/games")
        return len(games) == 1 and fields.items() <= games[0].items()

    with ExitStack() as exits:
        command = running("sportradar", "nba", "espn", data_dir=tmp_path, env=env)
        run = await asyncio.to_thread(exits.enter_context, command)
        await eventually(lambda: shows(game_id=NBA_ID, status="scheduled", home_spread=-6))
        site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays[:100]))
        await eventually(lambda: shows(status="live", source="nba"))
        os.kill(run.children()["ingest"], signal.SIGKILL)
        site.put(ODDS, write.nba_odds(-20))
        site.put(PLAY_BY_PLAY, write.nba_play_by_play(plays))
        await eventually(lambda: shows(status="final", home_spread=-6, home_score=plays[-1].home_score))
        assert KEY not in run.output()

"""Sportradar's quota, its deleted games and its heaves."""

import asyncio
import itertools
import json
import time
from types import SimpleNamespace

import pytest

from tests.feeds import providers as write
from tests.feeds.providers import NBA_ID, UUID, made_up_game
from tests.ingest.ingesting import ingesting, ticker_when
from tests.ingest.site import KEY, SCHEDULE, SUBSCRIBE, events
from tests.stack import eventually
from winprob.errors import InputError
from winprob.feeds.sportradar import documents as sportradar
from winprob.feeds.sportradar import stream as sportradar_stream
from winprob_services.bus import keys, notices
from winprob_services.bus.connection import Bus
from winprob_services.ingest.polled import quota
from winprob_services.ingest.polled.fetching import FeedError
from winprob_services.ingest.polled.followed import CORRECTIONS_S, Followed
from winprob_services.ingest.polled.sportradar import Sportradar
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings
from winprob_services.ingest.sources import check_sources

TWIN = "00000000-0000-4000-8000-000000000002"
TRIAL = "https://api.sportradar.com/nba/trial"


@pytest.mark.parametrize("url", [TRIAL, f"{TRIAL}/"])
def test_a_trial_is_not_spent_unasked(url):
    with pytest.raises(InputError, match="--sportradar-calls"):
        check_sources(["sportradar"], IngestSettings(sportradar_url=url, sportradar_key=KEY))
    check_sources(["sportradar"], IngestSettings(sportradar_url=url, sportradar_key=KEY, sportradar_calls=1))


async def test_the_calls_allowed_hold_across_replicas_and_restarts(bus, site):
    site.put(SCHEDULE, {"games": [write.sportradar_game()]})
    site.put(events(UUID), write.sportradar_play_by_play(made_up_game().plays[:5]))
    site.has_stream = False

    def calls_made():
        return sum(map(len, site.asked.values()))

    async def calls_made_when_stopped_at(calls):
        async def is_stopped():
            return any(f"the {calls} calls allowed" in one.problem for one in await notices.read(bus))

        await bus.redis.delete(keys.NOTICES)
        options = {"site": site, "sportradar_calls": calls}
        async with ingesting(bus, "sportradar", **options), ingesting(bus, "sportradar", **options):
            await eventually(is_stopped)
            await eventually(lambda: calls_made() >= calls)
        return calls_made()

    assert [await calls_made_when_stopped_at(calls) for calls in (20, 20, 25)] == [20, 20, 25]
    assert KEY not in str(await bus.redis.keys())


async def test_a_call_falls_free_after_thirty_days_and_each_key_has_its_own(bus):
    one = quota.Quota(bus, "one", 2, 0)
    await asyncio.gather(one.spend(), one.spend())
    [key] = await bus.redis.keys(keys.calls("*"))
    await quota.Quota(bus, "another", 2, 0).spend()

    async def first_call_was_made(days_ago):
        await bus.redis.zpopmin(key)
        at = round(1000 * (time.time() - days_ago * 86_400))
        await bus.redis.zadd(key, {at: at})

    await first_call_was_made(29.9)
    with pytest.raises(FeedError, match="the 2 calls allowed in 30 days are spent"):
        await one.spend()
    await first_call_was_made(30.1)
    await one.spend()


async def test_a_trials_replicas_share_one_call_a_second_and_ask_once_for_the_stream(bus, site, caplog):
    site.has_stream = False
    site.put(SCHEDULE, {"games": []})
    trial = {
        "site": site,
        "sportradar_url": site.settings["sportradar_url"] + "/trial",
        "sportradar_calls": 9,
    }
    async with ingesting(bus, "sportradar", **trial), ingesting(bus, "sportradar", **trial):
        await eventually(lambda: caplog.text.count("is an add-on") == len(site.asked[SCHEDULE]) == 2)
        assert await notices.read(bus) == []
    [key] = await bus.redis.keys(keys.calls("*"))
    booked = list(map(int, await bus.redis.zrange(key, 0, -1)))
    assert len(booked) == 4 and len(site.asked[SUBSCRIBE]) == 2
    assert all(later - earlier > 1000 for earlier, later in itertools.pairwise(booked))


def test_a_trial_spends_about_300_calls_on_a_game():
    context = SimpleNamespace(bus=Bus(None, 1, lambda: now))
    now, calls, length_s = 0, 0, 2.25 * 3600
    feed = Sportradar(Sender(context, "sportradar", 0), IngestSettings(sportradar_url=TRIAL))
    [details] = sportradar.read_schedule({"games": [write.sportradar_game()]}, pytest.fail).values()
    game = Followed(UUID, details, context.bus.now)
    while now < length_s + CORRECTIONS_S:
        game.over_at = length_s if now >= length_s else None
        now, calls = now + feed.wait_s(game), calls + 1
    assert calls == 280


def twin(status, **more):
    return write.sportradar_game(status) | {"id": TWIN} | more


@pytest.mark.parametrize(
    "schedule",
    [
        {"games": [twin("cancelled", deleted=True)]},
        {"games": [twin("scheduled", deleted=True, reference="")]},
        {"games": [{"id": TWIN, "deleted": True}]},
        {"games": [twin("cancelled")], "deleted_games": [TWIN]},
        {"games": [twin("cancelled")], "deleted_games": [{"id": TWIN}]},
    ],
)
async def test_a_deleted_duplicate_neither_renames_nor_abandons_the_game(stack, site, schedule):
    site.put(
        SCHEDULE, schedule | {"games": [*schedule["games"], write.sportradar_game(), *schedule["games"]]}
    )
    site.put(events(UUID), write.sportradar_play_by_play(made_up_game().plays[:5]))
    async with ingesting(stack.bus, "sportradar", site=site):
        await ticker_when(stack, NBA_ID, status="live", rows=5)
    assert [ticker.game_id for ticker in await stack.tickers()] == [NBA_ID]
    assert (await stack.rejected(), site.asked[events(TWIN)]) == ([], [])


async def test_a_duplicate_that_is_deleted_later_takes_back_its_plays_and_its_status(stack, site):
    plays = made_up_game().plays
    copy = json.dumps(write.sportradar_play_by_play(plays[:8])).replace(UUID, TWIN).replace("event-", "twin-")
    site.put(SCHEDULE, {"games": [write.sportradar_game(), twin("inprogress")]})
    site.put(events(UUID), write.sportradar_play_by_play(plays[:5]))
    site.put(events(TWIN), json.loads(copy))
    async with ingesting(stack.bus, "sportradar", site=site):
        await ticker_when(stack, NBA_ID, rows=13)
        site.put(SCHEDULE, {"games": [write.sportradar_game(), twin("cancelled")]})
        await ticker_when(stack, NBA_ID, status="abandoned")
        site.put(SCHEDULE, {"games": [write.sportradar_game(), twin("cancelled", deleted=True)]})
        await ticker_when(stack, NBA_ID, status="live", rows=5)
        late = json.dumps(write.sportradar_push(plays[8])).replace(UUID, TWIN).replace("event-", "twin-")
        await site.push(late.encode(), write.sportradar_push(plays[5]))
        await ticker_when(stack, NBA_ID, rows=6)
        await stack.settle()
    assert [row.play_id for row in await stack.rows(NBA_ID)] == [f"event-{p.play_id}" for p in plays[:6]]


def test_a_saved_document_of_a_deleted_game_is_refused():
    plays = made_up_game().plays[:5]
    with pytest.raises(InputError, match=f"has deleted game {UUID}"):
        sportradar_stream.read_game(write.sportradar_play_by_play(plays) | {"deleted": True})
    messages, errors = list(map(write.sportradar_push, plays)), []
    messages[-1]["payload"]["game"]["deleted"] = True
    assert (
        list(sportradar_stream.read_capture("\n".join(map(json.dumps, messages)).encode(), errors.append))
        == []
    )
    assert "has deleted game" in str(*errors)


def test_a_heave_is_the_teams_missed_three():
    heave = {"id": "1", "event_type": "heave", "clock_decimal": "00:00.40", "attribution": {"id": "away"}}
    document = write.sportradar_game() | {"periods": [{"sequence": 1, "events": [heave]}]}
    [play] = sportradar.read_play_by_play(document).plays
    assert (play.kind, play.team, play.value, play.points, play.player) == ("shot", "away", 3, 0, None)

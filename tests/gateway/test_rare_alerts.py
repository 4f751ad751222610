"""Filtering on rarity, alerts that grow, what a chat is spared, and the order of a backfill's alerts."""

import pytest
from msgspec import json
from msgspec.structs import replace

from tests.gateway.delays import COLLAPSE
from tests.gateway.serving import begin, gateway_on, play
from tests.services.games import DETAILS, GAME, message, readings
from tests.stack import eventually
from winprob.alerts.alert import Alert
from winprob.game.details import Game
from winprob.game.points import Point
from winprob_services.bus import keys
from winprob_services.bus.hiding import set_hidden
from winprob_services.bus.messages.inputs import Delete, Put, PutPoints
from winprob_services.gateway import paging
from winprob_services.gateway.outputs.chat import ONE_OUTAGE_S, slack_body
from winprob_services.gateway.outputs.receivers import receivers
from winprob_services.gateway.state.display import ShownAlert
from winprob_services.monitor import metrics

ROUT = Game(DETAILS, readings((1, 720, 0, 0), (2, 200, 70, 32), (2, 100, 78, 32), (2, 10, 90, 32)))


async def caught_up(stack, settings):
    async def all_are_through():
        for stream, suffix in ((keys.ANNOUNCEMENTS, ""), (keys.GROWN, "/grown")):
            for last, _ in await stack.bus.redis.xrevrange(stream, count=1):
                fields = [webhook.key + suffix for webhook in receivers(settings)]
                if set(await stack.bus.redis.hmget(keys.DELIVERED, fields)) != {last}:
                    return False
        return True

    await eventually(all_are_through)


async def announce(stack, name, kind, rarity=None, game_id=GAME, **more):
    alert = Alert(
        id=name, kind=kind, text=name, rarity=rarity, game_id=game_id, **{"at": stack.bus.now()} | more
    )
    await stack.bus.redis.xadd(keys.ANNOUNCEMENTS, {"data": json.encode(alert)})


def texts(receiver, path):
    return [body["text"] for body in receiver.got(path)]


async def test_an_alert_reaches_each_filter_once_when_it_has_grown_enough(stack, receiver):
    rare = "kind=extreme&min_rarity=200"
    settings = receiver.settings("/all#kind=extreme", f"/rare#{rare}")
    async with (
        gateway_on(stack.bus, settings) as gateway,
        gateway.sse("events=alert&kind=extreme") as every,
        gateway.ws(f"events=alert&{rare}") as few,
    ):
        await every.next("snapshot"), await few.next("snapshot")
        await begin(stack, ROUT, 2)
        [first] = await gateway.get("alerts?kind=extreme")
        assert first["rarity"] < 200 and await gateway.get(f"alerts?{rare}") == []
        await play(stack, ROUT, 2, 3)
        [grown] = await gateway.get(f"alerts?{rare}")
        await play(stack, ROUT, 3)
        assert (await gateway.get(f"alerts?{rare}"))[0]["size"] > grown["size"]
        await caught_up(stack, settings)
        await stack.send(message(Delete, ["2", "3", "4"]))
        for stream, path, alert in ((every, "/all", first), (few, "/rare", grown)):
            raised, retracted = [(await stream.next("alert")).data for _ in range(2)]
            assert (raised, retracted["status"]) == (alert, "retracted")
            assert await receiver.wait(path, 2) == [raised, retracted]
    assert grown["id"] == first["id"]
    assert [a.status for a in await stack.announcements() if a.kind == "extreme"] == ["raised", "retracted"]


async def test_growth_that_was_not_delivered_outlives_a_restart_and_obeys_hide(stack, receiver):
    settings = receiver.settings("/a#kind=extreme&min_rarity=200")
    await begin(stack, ROUT, 2)
    await set_hidden(stack.bus, await stack.ticker(GAME), True)
    await play(stack, ROUT, 2, 3)
    assert not await stack.bus.redis.exists(keys.GROWN)
    await set_hidden(stack.bus, await stack.ticker(GAME), False)
    await play(stack, ROUT, 3)
    receiver.answers["/a"] = [500] * 1000
    async with gateway_on(stack.bus, settings):
        await receiver.wait("/a", 1)
    receiver.answers.clear(), receiver.posts.clear()
    async with gateway_on(stack.bus, settings):
        await caught_up(stack, settings)
    assert [alert["home_score"] for alert in receiver.got("/a")] == [90]


async def test_a_chat_gets_a_few_rare_alerts_of_a_game_across_restarts(stack, receiver):
    asks = {
        "/chat": "",
        "/all": "&min_rarity=1",
        "/long": "&brief=false",
        "/own": "&min_rarity=10&brief=true",
    }
    settings = receiver.settings(*(f"{path}#format=slack{ask}" for path, ask in asks.items()))
    evening = [
        [("common", "collapse", 12), ("first", "swing", 60), ("alike", "stretch", 90)],
        [("elsewhere", "swing", 60, "other"), ("rarer", "collapse", 200), ("third", "swing", 900)],
        [("lost", "peaked_and_lost", 400), ("upset", "upset", 70)],
    ]
    for alerts in evening:
        for alert in alerts:
            await announce(stack, *alert)
        async with gateway_on(stack.bus, settings):
            await caught_up(stack, settings)
    for name in ("alike", "lost"):
        await announce(stack, name, "swing", status="retracted")
    await announce(stack, "lost after all", "peaked_and_lost", 300)
    async with gateway_on(stack.bus, settings):
        await caught_up(stack, settings)
    ending = ["lost", "Retracted: lost", "lost after all"]
    assert texts(receiver, "/chat") == ["first", "elsewhere", "rarer", *ending]
    assert texts(receiver, "/own") == ["common", "first", "elsewhere", *ending]
    assert len(texts(receiver, "/all")) == 11 and texts(receiver, "/long") == texts(receiver, "/all")[1:]


async def test_a_chat_hears_of_drift_and_of_an_outage_once(stack, receiver):
    settings = receiver.settings("/chat#format=slack", "/crew#format=slack&kind=stall,drift")
    later = stack.bus.now() + ONE_OUTAGE_S + 5
    await announce(stack, "stalled", "stall")
    await announce(stack, "the same outage", "stall", game_id="b")
    await announce(stack, "stalled", "stall", status="cleared")
    await announce(stack, "again", "stall", at=later)
    await announce(stack, "another", "stall", game_id="c", at=later)
    await announce(stack, "drifted", "drift", game_id=None)
    async with gateway_on(stack.bus, settings):
        await caught_up(stack, settings)
    assert texts(receiver, "/chat") == ["stalled", "Cleared: stalled", "another", "drifted"]
    assert len(texts(receiver, "/crew")) == 6


@pytest.mark.parametrize("name", ["@channel", "<@U1>", "[a](b)", "https://a.test", "a\n# b"])
def test_a_name_in_a_chat_stays_text(name):
    text = slack_body(ShownAlert(id="a", kind="swing", text=f"{name} won.", home=name, away="B"))["text"]
    assert name not in text and "\n" not in text
    plain = text.replace("\N{ZERO WIDTH SPACE}", "").replace("&lt;", "<").replace("&gt;", ">")
    assert plain.count(name.replace("\n", " ")) == 2


@pytest.mark.parametrize("limit", [1, 3, 100])
async def test_a_backfills_alerts_are_listed_last_first_on_any_page(stack, gateway, monkeypatch, limit):
    monkeypatch.setattr(paging, "_PER_READ", 2)
    moments = (1, 720, 0, 0), (2, 100, 70, 30), (3, 600, 72, 80), (3, 50, 95, 82), (4, 9, 99, 104)
    plays = readings(*moments, final=True)
    await stack.send(*(message(Put, plays, game_id=game_id, is_backfill=True) for game_id in "ab"))
    alerts, path = [], f"alerts?limit={limit}"
    while path:
        reply = await gateway.reply(path)
        alerts += json.decode(reply.body)
        path = reply.links and reply.links["next"]["url"].path_qs
    assert sorted(alert["id"] for alert in alerts) == sorted(alert.id for alert in await stack.alerts())
    for game_id in "ab":
        own = [alert for alert in alerts if alert["game_id"] == game_id]
        times = [(alert["period"], -alert["clock"]) for alert in own]
        assert times == sorted(times, reverse=True) and len(set(times)) >= 4


async def test_prometheus_gets_few_alerts_briefly_and_none_that_is_off_air(clock, stack, monkeypatch):
    async def exported():
        lines = (await metrics.scrape(stack.bus, stack.registry)).decode().splitlines()
        return [line for line in lines if line.startswith("winprob_alert_rarity{")]

    points = [Point(str(n), p, sequence=n) for n, p in enumerate((0.9, 0.2))]
    await stack.send(message(PutPoints, "acme", points, series=True, game_id="series:acme:senate"))
    await begin(stack, COLLAPSE._replace(details=replace(DETAILS, game_id="undone")), 3)
    await stack.send(message(Delete, ["2", "3"], game_id="undone"))
    assert await exported() == []
    await begin(stack, COLLAPSE, 3)
    alerts = [alert for alert in await stack.alerts() if alert.game_id == GAME and alert.announced]
    assert len(await exported()) == len(alerts) > 1
    monkeypatch.setattr(metrics, "RECENT_ALERTS", 1)
    [line] = await exported()
    assert max(alerts, key=lambda alert: alert.rarity).text in line
    await set_hidden(stack.bus, await stack.ticker(GAME), True)
    assert await exported() == []
    await set_hidden(stack.bus, await stack.ticker(GAME), False)
    clock.now += metrics.RECENT_S + 60
    assert await exported() == []

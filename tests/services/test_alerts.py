import time

from msgspec.structs import replace

from tests.services.games import COLLAPSE, DETAILS, GAME, follow, made_up, message
from winprob.alerts.thresholds import Thresholds
from winprob.game.details import Details, Game
from winprob.game.points import Point
from winprob_services.bus import timelines
from winprob_services.bus.messages.inputs import AllPlays, Control, Delete, Describe, Put, PutPoints
from winprob_services.model.settings import ModelSettings
from winprob_services.monitor.settings import MonitorSettings


async def test_a_collapse_is_announced_once_and_then_the_loss(stack):
    await follow(stack, COLLAPSE)
    announced = await stack.announcements()
    assert [(a.kind, a.team) for a in announced] == [
        ("swing", "NYK"),
        ("collapse", "SAS"),
        ("peaked_and_lost", "SAS"),
    ]
    assert announced[0].id == f"{GAME}/{announced[0].forecaster}/swing/away/30/4/100-104"
    assert announced[2].text.startswith("Spurs peaked at ")
    assert (await stack.ticker(GAME)).alerts == [alert.id for alert in announced]


async def test_a_correction_retracts_the_alerts_that_it_caused(stack):
    await follow(stack, COLLAPSE[:4])
    await stack.restart()
    await stack.send(message(Delete, ["4"]))
    assert [(a.kind, a.status) for a in (await stack.announcements())[2:]] == [
        ("swing", "retracted"),
        ("collapse", "retracted"),
    ]
    assert (await stack.ticker(GAME)).alerts == []


async def test_a_failover_repeats_no_alert(stack):
    await follow(stack, COLLAPSE[:4])
    theirs = [replace(play, play_id=f"b{play.play_id}") for play in COLLAPSE[:4]]
    await stack.send(message(Put, theirs, source="other"), message(Control, pinned="other"))
    assert (await stack.ticker(GAME)).source == "other"
    assert [alert.status for alert in await stack.announcements()] == ["raised", "raised"]


async def test_alerts_found_by_joining_late_or_backfilling_are_stored_but_not_announced(stack):
    await stack.send(
        message(AllPlays, COLLAPSE),
        message(Put, COLLAPSE, game_id="backfill", is_backfill=True),
        message(Put, COLLAPSE, game_id="backlog", at=time.time() - 600),
    )
    assert len(await stack.alerts()) == 9
    assert await stack.announcements() == []


async def test_thresholds_come_from_the_settings(stack):
    await stack.restart(monitor=MonitorSettings(alert=Thresholds(swing=99, collapse=100)))
    await follow(stack, COLLAPSE)
    assert [alert.kind for alert in await stack.alerts()] == ["peaked_and_lost"]


async def test_a_shadow_models_alerts_are_not_on_air(stack):
    await stack.restart(ModelSettings(model="local-logistic", shadow_models=("brownian",)))
    await follow(stack, COLLAPSE)
    assert {(a.forecaster, a.on_air) for a in await stack.alerts()} == {
        ("local-logistic", True),
        ("brownian", False),
    }


async def test_an_outside_series_that_peaks_and_loses_quotes_the_rarity_and_its_own_record(stack):
    def series(name, path, outcome):
        points = [Point(f"{n}", p, sequence=n) for n, p in enumerate(path)]
        return message(PutPoints, "espn", points, series=True, outcome=outcome, game_id=name)

    await stack.send(*(series(f"s{n}", [0.6, 0.8, 0.997], True) for n in range(39)))
    names = message(Describe, Details("last", "SAS", "NYK"), game_id="last")
    await stack.send(series("last", [0.6, 0.8, 0.996, 0.8, 0.6], False), names)
    [alert] = await stack.announcements()
    assert alert.text == "Spurs peaked at 99.6% and lost. That should happen 1 time in 250."
    assert alert.record == "In 40 games on record, 1 of the 40 sides that got this high lost."


async def test_a_held_game_is_frozen_with_its_alerts_until_it_is_released(stack):
    await follow(stack, COLLAPSE[:3])
    await stack.send(message(Control, held=True))
    frozen = await stack.ticker(GAME)
    await stack.send(message(Put, COLLAPSE[3:]))
    assert await stack.ticker(GAME) == frozen
    assert len((await timelines.read(stack.bus, GAME, frozen.version)).rows[frozen.forecaster]) == 3
    assert await stack.alerts() == []
    await stack.send(message(Control, held=False))
    assert (await stack.ticker(GAME)).status == "final"
    assert len(await stack.announcements()) == 3


async def test_control_of_an_unknown_game_is_rejected(stack):
    await stack.replay(Game(DETAILS, made_up(1).plays[:3]))
    await stack.send(message(Control, held=True, game_id="nothing"))
    assert await stack.ticker("nothing") is None
    assert await stack.rejected() == ["there is no such game"]

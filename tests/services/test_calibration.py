import numpy as np
from msgspec import json
from msgspec.structs import replace
from prometheus_client import CollectorRegistry
from prometheus_client.parser import text_string_to_metric_families
from scipy.stats import norm

from tests.services.games import DETAILS, GAME, made_up, message, scored
from winprob.audit import Summary, figures, summarize_game, total
from winprob.game.details import Details, Game
from winprob.game.points import Point
from winprob.models import DEFAULT_MODEL
from winprob_services.bus import keys
from winprob_services.bus.messages.inputs import Delete, Describe, Put, PutPoints
from winprob_services.monitor.metrics import scrape

BOOK = f"real/{DEFAULT_MODEL}"


def summary_of(game):
    rows = scored(game)
    return summarize_game(rows, rows[-1].p_home == 1)


async def totals(stack):
    stored = await stack.bus.redis.hgetall(keys.TOTALS)
    return {book.decode(): Summary.from_bytes(data) for book, data in stored.items()}


async def standing(stack, book):
    return json.decode(await stack.bus.redis.hget(keys.CALIBRATION, book))


async def samples(stack):
    text = (await scrape(stack.bus, CollectorRegistry())).decode()
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


async def test_a_correction_after_the_final_replaces_the_games_summary(stack):
    games = [made_up(seed, f"g{seed}") for seed in range(3)]
    for game in games:
        await stack.replay(game)
    await stack.restart()
    await stack.send(message(Delete, ["2"], game_id="g1"))
    games[1] = Game(games[1].details, [play for play in games[1].plays if play.play_id != "2"])
    expected = total(map(summary_of, games))
    assert await totals(stack) == {BOOK: expected}
    published = await standing(stack, BOOK)
    assert published["all_time"] == published["rolling"] == json.decode(json.encode(figures(expected)))


async def test_a_game_that_is_no_longer_final_leaves_the_totals(stack):
    game = made_up(1)
    await stack.replay(game)
    await stack.send(message(Delete, [play.play_id for play in game.plays[-9:]]))
    assert (await stack.ticker(GAME)).status == "live"
    assert await totals(stack) == {BOOK: Summary()}


async def test_simulated_preseason_and_postponed_games_stay_out_of_the_real_totals(stack):
    await stack.replay(made_up(1, "sim", origin="simulated"))
    await stack.replay(made_up(2, "pre", season_type="preseason"))
    await stack.replay(Game(replace(DETAILS, status="postponed"), made_up(3).plays[:20]))
    assert (await stack.ticker(GAME)).status == "postponed"
    assert set(await totals(stack)) == {f"simulated/{DEFAULT_MODEL}", f"preseason/{DEFAULT_MODEL}"}


async def test_an_outside_forecast_of_our_game_is_placed_by_the_clock_and_judged_by_our_final(stack):
    points = [Point("late", 0.7, 3, 100.0), Point("early", 0.6, 1, 700.0)]
    await stack.send(message(PutPoints, "espn", points), message(PutPoints, "brownian", points))
    await stack.replay(made_up(1))
    rows, ticker = await stack.rows(GAME, "espn"), await stack.ticker(GAME)
    assert ([row.play_id for row in rows], ticker.others) == (["early", "late"], {"espn": 0.7})
    assert (await totals(stack))["real/espn"] == summarize_game(rows, ticker.home_won)
    assert await stack.rejected() == ["brownian is the name of one of our own models"]


def brownian_series(number, believed_sigma):
    """A forecaster's series on a walk whose steps have a standard deviation of 1."""
    walk = np.concatenate([[0], np.random.default_rng(number).standard_normal(100).cumsum()])
    path = norm.cdf(walk[:-1] / believed_sigma / np.sqrt(np.arange(100, 0, -1)))
    points = [Point(f"{n}", p, sequence=n) for n, p in enumerate(path.tolist())]
    name = f"series:pundit:{number}"
    return (
        message(PutPoints, "pundit", points, series=True, outcome=bool(walk[-1] > 0), game_id=name),
        message(Describe, Details(name, tip_off=1e9 + number), game_id=name),
    )


async def test_drift_is_raised_once_when_a_forecaster_breaks_and_cleared_when_it_mends(stack):
    async def send(numbers, sigma):
        for start in numbers[::25]:
            await stack.send(*(m for n in range(start, start + 25) for m in brownian_series(n, sigma)))
        return [a.status for a in await stack.announcements() if a.kind == "drift"]

    assert await send(range(225), 1.0) == []
    assert await send(range(225, 300), 0.55) == ["raised"]
    assert not any(alert.on_air for alert in await stack.announcements())
    published = await standing(stack, "real/pundit")
    assert published["drifting"]
    assert (published["all_time"]["series"], published["rolling"]["series"]) == (300, 200)
    # Finished games wait for a live one that tipped off before them, but that takes no alarm back.
    for number, name, tip_off in ((300, "long-ago", 1e8), (301, "tonight", 1e9)):
        await stack.replay(Game(Details(name, tip_off=tip_off), made_up(1).plays[:9]))
        await stack.send(*brownian_series(number, 0.55))
    assert (await standing(stack, "real/pundit"))["drifting"]
    await stack.send(message(Put, made_up(1).plays, game_id="tonight"))
    assert await send(range(325, 525), 1.0) == ["raised", "cleared"]


async def test_a_games_series_leave_prometheus_at_its_final(stack):
    game = made_up(1)
    await stack.replay(Game(DETAILS, game.plays[:30]))
    live = {s.name: s.value for s in await samples(stack) if s.labels.get("game_id") == GAME}
    assert live["winprob_game_max_p_home"] == (await stack.ticker(GAME)).max_p_home
    await stack.send(message(Put, game.plays))
    after = await samples(stack)
    assert not [sample for sample in after if "game_id" in sample.labels]
    briers = [sample.value for sample in after if sample.name == "winprob_calibration_brier"]
    assert briers == [figures(summary_of(game))["brier"]] * 2


async def test_a_series_whose_points_have_periods_only_in_part_is_counted(stack):
    points = [Point("a", 0.6, 1, 700.0, sequence=20), Point("b", 0.7, time=1e9, sequence=1e9)]
    await stack.send(message(PutPoints, "pundit", points, series=True, outcome=True))
    assert await stack.rejected() == []
    assert (await totals(stack))["real/pundit"].series == 1

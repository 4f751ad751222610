"""The model service with games of several leagues."""

import time

import pytest
from msgspec.structs import replace

from tests.ingest.ingesting import essentials
from tests.services.games import DETAILS, GAME, at_time, made_up, message, readings, scored
from tests.stack import stack_on
from winprob.game.details import Game
from winprob.models.registry import SHIPPED
from winprob_services.bus.messages.inputs import Describe, Put
from winprob_services.model import rescorer
from winprob_services.model.models import Models
from winprob_services.model.settings import ModelSettings

BROWNIAN = ModelSettings(model="brownian", shadow_models=("local-logistic",))


@pytest.fixture
async def stack(bus):
    async with stack_on(bus, BROWNIAN) as stack:
        yield stack


def described(league, at=None):
    return message(Describe, replace(DETAILS, league=league), at=at)


@pytest.mark.parametrize(
    ("league", "period", "stalls"), [("ncaa-men", 1, False), ("fiba", 1, True), ("fiba", 2, False)]
)
async def test_only_its_own_half_time_excuses_a_silent_game(stack, league, period, stalls):
    now = time.time()
    await at_time(stack, now, described(league, now), message(Put, readings((period, 0, 30, 28)), at=now))
    assert (await at_time(stack, now + 600)).stalled == stalls


async def test_a_college_game_ends_by_itself_after_its_second_half(stack):
    now, plays = time.time(), readings((2, 30, 70, 64), (2, 0, 70, 66))
    assert (
        await at_time(stack, now, described("ncaa-men", now), message(Put, plays, at=now))
    ).status == "live"
    assert (await at_time(stack, now + 200)).status == "final"


async def test_a_board_of_ten_minute_quarters_is_not_live_before_its_tip(stack):
    await stack.send(described("fiba"), message(Put, readings((1, 600, 0, 0))))
    assert (await stack.ticker(GAME)).status == "scheduled"


async def test_each_model_is_called_once_for_its_leagues_games(stack, monkeypatch):
    calls, score = [], rescorer.score_stretches

    def counting(model, stretches):
        calls.append((model.name, model.rules.league, len(stretches)))
        return score(model, stretches)

    monkeypatch.setattr(rescorer, "score_stretches", counting)
    monkeypatch.setattr("winprob_services.bus.keys.shard_of", lambda *_: 0)
    games = [made_up(n, f"g{n}", league=league) for n, league in enumerate(["nba", "fiba"] * 2)]
    await stack.send(
        *(message(Describe, details, game_id=details.game_id) for details, _ in games),
        *(message(Put, plays, game_id=details.game_id) for details, plays in games),
    )
    assert sorted(calls) == [("brownian", "fiba", 2), ("brownian", "nba", 2), ("local-logistic", "nba", 2)]


async def test_a_corrected_league_drops_a_shadow_that_it_lacks_and_announces_nothing(stack):
    await stack.send(described(None), message(Put, plays := readings((2, 60, 70, 58), (2, 5, 70, 74))))
    assert await stack.rows(GAME, "local-logistic")
    announced = await stack.announcements()
    await stack.send(college := described("ncaa-men"))
    assert await stack.rows(GAME, "local-logistic") == []
    assert essentials(await stack.rows(GAME)) == essentials(scored(Game(college.details, plays), "brownian"))
    assert any(alert.status == "raised" and alert.league == "ncaa-men" for alert in await stack.alerts())
    assert "raised" not in {alert.status for alert in (await stack.announcements())[len(announced) :]}


def test_a_fitted_file_serves_its_own_league_and_the_others_get_the_default():
    models = Models(
        ModelSettings(model=str(SHIPPED / "nba" / "local-logistic.npz"), shadow_models=("brownian",))
    )
    assert list(models.of("nba").by_name) == ["local-logistic", "brownian"]
    fiba = models.of("fiba")
    assert (fiba.on_air, {model.rules.league for model in fiba.by_name.values()}) == ("possession", {"fiba"})

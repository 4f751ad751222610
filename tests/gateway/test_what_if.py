"""A live game's what-ifs and its situation, through the services."""

import pytest

from tests.gateway.serving import OPERATOR
from tests.services.games import DETAILS, GAME, message
from winprob.game.plays import Play
from winprob_services.bus.messages.inputs import Describe, Put

FOULED = [
    Play("1", 4, 30, "shot", "away", 2, home_score=99, away_score=100),
    Play("2", 4, 9, "foul", "away", foul="shooting"),
]
FREE_THROWS = [Play(f"{2 + n}", 4, 9, "free_throw", "home", 1, attempt=n, attempts=2) for n in (1, 2)]


async def promised(gateway):
    game = await gateway.get(f"games/{GAME}")
    return {one["outcome"]: one["p_home"] for one in game["what_if"]}


@pytest.fixture
async def fouled(stack, gateway):
    await stack.send(message(Describe, DETAILS), message(Put, FOULED))
    return await gateway.get(f"games/{GAME}")


async def test_the_promised_number_is_the_one_that_airs(stack, gateway, fouled):
    chances = await promised(gateway)
    made, missed = (f"{round(100 * p)}%" for p in chances.values())
    assert fouled["display"]["what_if_text"] == f"SAS makes both: {made}, misses both: {missed}"
    assert fouled["display"]["what_if"][0] == {"outcome": "Makes both", "team": "SAS", "chance": made}
    [row] = await gateway.get("ticker")
    assert (row["what_if"], row["what_if_2"], row["what_if_2_pct"], row["what_if_3"]) == (
        fouled["display"]["what_if_text"],
        "SAS misses both",
        missed,
        "",
    )

    await stack.send(message(Put, FREE_THROWS))
    game = await gateway.get(f"games/{GAME}")
    assert game["p_home"] == chances["makes both"]
    three = game["what_if"][0]
    assert game["display"]["what_if"][0]["chance"] == f"{round(100 * (1 - three['p_home']))}%"
    assert (three["outcome"], three["team"]) == ("makes a three", "away")

    await stack.send(message(Put, [Play("end", 4, 0, "game_end")]))
    game = await gateway.get(f"games/{GAME}")
    assert (game["what_if"], game["situation"], game["display"]["what_if_text"]) == ([], "", "")


async def test_the_situation_opens_in_the_calculator_with_the_same_answer(stack, gateway, fouled):
    steal = Play("5", 4, 6, "steal", "home")
    for plays in [], FREE_THROWS, [steal]:
        await stack.send(message(Put, plays))
        game = await gateway.get(f"games/{GAME}")
        assert (await gateway.get(f"calc?{game['situation']}"))["p_home"] == game["p_home"]


async def test_they_outlast_a_restart_and_wait_for_a_release(stack, gateway, fouled):
    before = await promised(gateway)
    await stack.restart()
    forecast = {"game_id": GAME, "forecaster": "mine", "points": [{"period": 4, "clock": 9, "p_home": 0.5}]}
    assert (await gateway.reply("forecasts", OPERATOR, "POST", json=forecast)).status == 200
    await stack.settle()
    assert await promised(gateway) == before != {}

    await gateway.control(held=True)
    await stack.settle()
    await stack.send(message(Put, FREE_THROWS))
    assert await promised(gateway) == before
    await stack.restart()
    await gateway.control(held=False)
    await stack.settle()
    assert list(await promised(gateway)) == ["makes a three", "makes a two", "is stopped"]


@pytest.mark.parametrize(
    ("ball", "outcome", "then"), [(None, "home makes a two", None), ("home", "makes a two", "away")]
)
async def test_a_scoreboard_keeps_the_promise_too(stack, gateway, ball, outcome, then):
    async def shows(home_score, ball):
        reading = {"game_id": GAME, "period": 4, "clock": 50, "home_score": home_score, "away_score": 81}
        body = reading | {"league": "fiba", "ball": ball}
        assert (await gateway.reply("plays", OPERATOR, "POST", json=body)).status == 200
        await stack.settle()

    await shows(80, ball)
    chances = await promised(gateway)
    await shows(82, then)
    assert (await gateway.get(f"games/{GAME}"))["p_home"] == chances[outcome]

"""What `winprob fit` takes from a service."""

import asyncio
import os

import pytest
from msgspec.structs import replace

from tests.needs import winprob
from tests.services.games import made_up, message, readings
from winprob.errors import InputError
from winprob.game.details import Game
from winprob.ratings.batch import rated
from winprob.ratings.book import Ratings
from winprob_services.bus.messages.inputs import Control, Put
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.stored_games import StoredGames

BOARD = readings(
    *((period, clock, 20 * period, 9) for period in range(1, 5) for clock in (600, 5)), final=True
)


def game(name, **details):
    return made_up(len(name), name, **{"home": name} | details)


async def read(redis_url, league=None):
    said = []
    settings = BusSettings(redis_url=redis_url)
    return await asyncio.to_thread(StoredGames.read, settings, None, league, said.append), said


async def test_only_whole_real_games_of_one_league_are_read(stack, redis_url):
    good, both, unfinished = game("good"), game("both"), game("unfinished")
    await stack.replay(Game(both.details, BOARD), "board")
    await stack.send(message(Put, both.plays, game_id="both", rank=1))
    assert (await stack.ticker("both")).source == "board"
    for each in (
        good,
        game("simulated", origin="simulated"),
        game("friendly", season_type="preseason"),
        game("voided"),
        game("women", league="wnba"),
        Game(game("partial").details, [play for play in good.plays if play.period > 2]),
        Game(game("board").details, BOARD),
        Game(unfinished.details, unfinished.plays[:-9]),
    ):
        await stack.replay(each)
    await stack.send(message(Control, game_id="voided", voided=True))
    await stack.send(message(Control, game_id="good", home_spread=7))

    stored, said = await read(redis_url, "NBA")
    assert list(stored.together_with([])) == list(
        rated([both, Game(replace(good.details, home_spread=7), good.plays)], Ratings())
    )
    assert said == [
        "stored games to learn from: 2, of which 2 with a line; left out: 1 partial, 1 pre-season, "
        "1 simulated, 1 voided, 1 with only scoreboard readings"
    ]
    with pytest.raises(InputError, match=r"nba and wnba are stored.*--league"):
        await read(redis_url)
    with pytest.raises(InputError, match="no stored game is finished"):
        list((await read(redis_url, "fiba"))[0].together_with([]))


async def test_a_game_that_is_also_in_a_file_counts_once(stack, redis_url):
    await stack.replay(game("first", home="Boston"))
    await stack.replay(game("second", home_spread=None))
    files = [
        game("another-feeds-id", home="BOS", home_spread=9),
        game("second", date=None, home_spread=4),
        game("third", home_spread=1),
    ]
    games = (await read(redis_url))[0].together_with(files)
    lines = sorted((details.game_id, details.home_spread) for details, _ in games)
    assert lines == [("first", -2.5), ("second", 4), ("third", 1)]


async def test_the_command_says_that_scoreboards_teach_nothing(stack, redis_url, tmp_path):
    await stack.replay(Game(game("board").details, BOARD))
    options = {"cwd": tmp_path, "env": os.environ | {"WINPROB_REDIS_URL": redis_url, "WINPROB_GAMES": "x"}}
    result = await asyncio.to_thread(winprob, "fit", "-o", "model", **options)
    assert result.returncode == 1
    assert "only scoreboard readings, which teach nothing about possessions" in result.stderr

    # The variable alone adds no stored games to files.
    options["env"].pop("WINPROB_GAMES")
    result = await asyncio.to_thread(winprob, "fit", "plays.csv", "-o", "model", **options)
    assert "cannot read plays.csv" in result.stderr
    assert "stored" not in result.stderr

"""Real games, as the readings that a scoreboard would have sent."""

import json
import random
import time
from itertools import pairwise

import pytest

from tests.scoreboard.boards import Board, league_games, readings_of, real_games
from tests.scoreboard.slips import (
    SIDES,
    board_cleared,
    countdown,
    period_mistyped,
    score_mistyped,
    with_slips,
)
from tests.stack import stack_on_a_new_server
from tests.system.faults import results
from winprob.feeds.pushed import plays as pushed
from winprob_services.bus.messages.inputs import Read

SEASONS = ("playbyplay_v2/2015-16", "playbyplay_live/2023-24")


@pytest.mark.parametrize("season", SEASONS)
def test_clean_games_lose_no_reading_to_the_check_on_jumps(season):
    for game in real_games(season, 100):
        board = Board()
        for message in readings_of(game):
            board.post(message)
            last = board.list.plays[-1]
            assert board.scoreboard.doubted_score is None, message
            assert (last.home_score, last.away_score) == (message["home_score"], message["away_score"])
            assert board.rules.elapsed(last.period, last.clock) == board.rules.elapsed(
                message["period"], message["clock"]
            )


def has_a_leap(messages):
    """Whether the archive itself moves a score by more than a basket in one play."""
    return any(abs(one[side] - other[side]) > 3 for one, other in pairwise(messages) for side in SIDES)


@pytest.mark.parametrize("league", ["ncaa-men", "ncaa-women", "fiba"])
def test_other_leagues_boards_are_believed_and_their_slips_are_caught(league):
    games = [(game.details.rules, readings_of(game)) for game in league_games(league, 12)]
    sound = [(rules, clean) for rules, clean in games if not has_a_leap(clean)]
    assert len(sound) > 5
    for seed, (rules, clean) in enumerate(sound):
        board, slipping = Board(rules), Board(rules)
        for message in clean:
            board.post(message)
            last = board.list.plays[-1]
            assert (last.clock, last.home_score, last.away_score) == tuple(
                map(message.get, ("clock", *SIDES))
            )
        kinds = (score_mistyped, period_mistyped, board_cleared, countdown)
        clean[-1] |= {"status": "final"}
        board.post(clean[-1])
        slipping.each(with_slips(clean, random.Random(seed), kinds, rules=rules))
        assert in_play(slipping) == in_play(board)


def in_play(board):
    """A countdown that passes through a period's length can add that period's opening reading."""
    return [play for play in board.list.plays if play.clock < board.rules.period_length(play.period)]


async def outcome(stack, messages, draw):
    """They go in batches of any size. Some go twice, and now and then every service starts again."""
    sent = 0
    while sent < len(messages):
        reads = []
        for _ in range(20):
            if batch := messages[sent : (sent := sent + draw.choice((1, 1, 1, 5)))]:
                [changes] = pushed.changes_of(pushed.decode_messages(json.dumps(batch).encode()))
                read = Read(
                    changes.details.game_id, "board", time.time(), 0, False, changes.steps[0].readings
                )
                reads += [read] * draw.choice((1, 1, 2))
        await stack.send(*reads)
        if draw.random() < 0.05:
            await stack.restart()
    return await results(stack.bus)


@pytest.mark.parametrize(("seed", "tick"), [(0, None), (1, None), (2, None), (3, None), (4, 1), (5, 1)])
async def test_slips_leave_no_trace(stack, seed, tick):
    draw = random.Random(seed)
    clean = readings_of(draw.choice(real_games(SEASONS[seed % 2], 100)), tick)
    clean[-1] |= {"status": "final"}
    async with stack_on_a_new_server() as other:
        expected = await outcome(other, clean, draw)
    actual = await outcome(stack, with_slips(clean, draw, each=3), draw)
    assert [status for status, *_ in expected.maxima.values()] == ["final"]
    assert expected.totals
    assert actual == expected
    assert await stack.rejected() == []

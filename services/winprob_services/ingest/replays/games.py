"""Sending finished games again: flat out as a backfill, or together at their own pace."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from winprob.errors import InputError
from winprob.feeds.espn import FORECASTER
from winprob.game.details import Details
from winprob.game.plays import Play
from winprob.game.points import Point
from winprob_services.bus import keys
from winprob_services.bus.messages.inputs import AllPlays, GameInput, Put, PutPoints
from winprob_services.bus.messages.updates import Ticker
from winprob_services.ingest.replays.pacing import offsets, plays_before
from winprob_services.ingest.sender import Sender, patiently

T = TypeVar("T")

GIVE_WAY_S = 0.1  # Between backfilled games while a real one is in play, so that its plays seldom wait.


async def each_in_a_thread(items: Iterator[T]) -> AsyncIterator[T]:
    """Each item of an iterator that is slow to make them."""
    while (item := await asyncio.to_thread(next, items, None)) is not None:
        yield item


class Rerun(NamedTuple):
    details: Details
    plays: list[Play]
    espn: Sequence[Point] = ()  # ESPN's own probabilities, where the file has them.

    def forecasts(self, sender: Sender, game_id: str, plays: Sequence[Play]) -> list[GameInput]:
        """Those that go with some of the plays."""
        ids = {play.play_id for play in plays} if self.espn else set()
        points = [point for point in self.espn if point.play_id in ids]
        return [PutPoints(*sender.stamp(game_id), FORECASTER, points)] if points else []


async def backfill(sender: Sender, game: Rerun) -> None:
    """Send a whole game at once, announcing nothing."""
    if await patiently(lambda: sender.context.bus.redis.exists(keys.ON_AIR)):
        await asyncio.sleep(GIVE_WAY_S)
    sender = replace(sender, is_backfill=True)
    game_id = await sender.identify(game.details)
    messages: list[GameInput] = [sender.describe(game_id, game.details)]
    if game.plays:
        messages += AllPlays(*sender.stamp(game_id), game.plays), *game.forecasts(sender, game_id, game.plays)
    try:
        await sender.send(messages)
    except InputError as error:
        await sender.reject(f"game {game_id}: {error}", game_id)


@dataclass
class Showing:
    """A game that is to be replayed at its own pace."""

    sender: Sender
    game: Rerun
    game_id: str
    due: list[float]  # For each play, in seconds from now at real pace. What is negative is catching up.
    finished: bool  # Redis has it to its end already.

    @classmethod
    def of(
        cls, sender: Sender, game: Rerun, game_id: str, start: tuple[int, float] | None, ticker: Ticker | None
    ) -> "Showing":
        """From `start`, a period and a clock, or from where `ticker` has the game if that is later."""
        past = plays_before(game.plays, *start) if start else 0
        if ticker and ticker.source == sender.source:
            past = max(past, ticker.rows)
        due = offsets(game.plays, game.details.rules)
        now = due[past] if past < len(due) else float("inf")
        due = [-1 if k < past else offset - now for k, offset in enumerate(due)]
        return cls(sender, game, game_id, due, ticker is not None and ticker.status == "final")


async def show(showings: Sequence[Showing], pace: float) -> None:
    """Play the games together, to their ends."""
    await asyncio.gather(*(_show(showing, pace) for showing in showings))


async def _show(showing: Showing, pace: float) -> None:
    sender, game_id, due, plays = showing.sender, showing.game_id, showing.due, showing.game.plays
    clock, forecasts = asyncio.get_running_loop().time, showing.game.forecasts
    sent = sum(offset < 0 for offset in due)
    opening: list[GameInput] = [sender.describe(game_id, showing.game.details)]
    if sent:  # As a snapshot, because what Redis has may be from a file of another format.
        as_backfill = replace(sender, is_backfill=True)
        opening += (
            AllPlays(*as_backfill.stamp(game_id), plays[:sent]),
            *forecasts(as_backfill, game_id, plays[:sent]),
        )
    try:
        await sender.send(opening)
        began = clock()
        while sent < len(plays):
            await asyncio.sleep(began + due[sent] / pace - clock())
            upto = bisect_right(due, max((clock() - began) * pace, due[sent]))
            some = plays[sent:upto]
            await sender.send([Put(*sender.stamp(game_id), some), *forecasts(sender, game_id, some)])
            sent = upto
    except InputError as error:
        await sender.reject(f"game {game_id}: {error}", game_id)

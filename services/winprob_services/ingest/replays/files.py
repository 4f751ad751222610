"""Files and folders as a source."""

import asyncio
import datetime
import math
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from msgspec import msgpack
from msgspec.structs import replace

from winprob.batching import batched
from winprob.errors import InputError
from winprob.feeds.espn import FORECASTER
from winprob.feeds.files.games import read_games
from winprob.game.details import Details
from winprob.game.points import Point
from winprob.game.rules import League
from winprob.ratings.batch import after_results
from winprob.ratings.book import Ratings
from winprob.ratings.result import Result
from winprob_services.ingest.recorder import is_recording
from winprob_services.ingest.replays.games import Rerun, Showing, backfill, each_in_a_thread, show
from winprob_services.ingest.replays.rehearsal import Rehearsal
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

MOST_GAMES_AT_ONCE = 15  # A full night. Only games with no date, or made-up ones, come in greater numbers.


async def replay_files(
    sender: Sender, rehearsal: Rehearsal, settings: IngestSettings, paths: Sequence[Path]
) -> None:
    recordings = [path for path in paths if await asyncio.to_thread(is_recording, path)]
    files = [path for path in paths if path not in recordings]
    async with asyncio.TaskGroup() as tasks:
        if files:
            table = Path(settings.games) if settings.games else None
            tasks.create_task(
                replay_games(sender, rehearsal, settings, _read(sender, files, table, settings.stated_league))
            )
        for folder in recordings:
            from winprob_services.ingest.replays.recording import replay_recording

            tasks.create_task(replay_recording(sender.context, rehearsal, settings, folder))


async def replay_games(
    sender: Sender, rehearsal: Rehearsal, settings: IngestSettings, games: AsyncIterator[Rerun]
) -> None:
    """Flat out as they are read, or else night after night without the idle hours."""
    if settings.pace == math.inf:
        async for game in games:
            if await rehearsal.may_alter(sender, await sender.identify(game.details)):
                await backfill(sender, game)
        return
    nights: defaultdict[datetime.date, list[bytes]] = defaultdict(list)
    async for game in games:  # Packed, since ten seasons of plays would take gigabytes as objects.
        nights[game.details.date or datetime.date.max].append(await asyncio.to_thread(_pack, game))
    for date in sorted(nights):
        for together in batched(nights.pop(date), MOST_GAMES_AT_ONCE):
            # Two files can hold one game under two providers' ids.
            once = {await sender.identify(game.details): game for game in map(_unpack, together)}
            showings = []
            for game_id, game in once.items():
                if await rehearsal.may_alter(sender, game_id):
                    ticker = await rehearsal.begin(sender, game_id, [FORECASTER] if game.espn else [])
                    showings.append(
                        Showing.of(sender, game, game_id, settings.start_in(game.details.rules), ticker)
                    )
            await show([showing for showing in showings if not showing.finished], settings.pace)


async def _read(
    sender: Sender, paths: Sequence[Path], table: Path | None, league: League | None
) -> AsyncIterator[Rerun]:
    errors: list[InputError] = []
    espn: dict[str, list[Point]] = {}
    results: list[tuple[Details, Result]] = []

    async def report() -> None:
        while errors:
            await sender.reject(errors.pop(0))

    try:
        games = read_games(paths, table, errors.append, espn=espn, league=league)
        async for game in each_in_a_thread(after_results(games, Ratings(), results.append)):
            await report()
            await _offer(sender, results)
            yield Rerun(*game, espn.pop(game.details.game_id, ()))
    except InputError as error:  # The table of games is unusable.
        errors.append(error)
    await report()


async def _offer(sender: Sender, results: list[tuple[Details, Result]]) -> None:
    """Ahead of the games, so that each is rated from all the earlier ones, whichever shard has them."""
    named = [replace(result, game_id=await sender.identify(details)) for details, result in results]
    results.clear()
    await sender.offer_results(named)


def _pack(game: Rerun) -> bytes:
    return zlib.compress(msgpack.encode(game), 1)


def _unpack(packed: bytes) -> Rerun:
    return msgpack.decode(zlib.decompress(packed), type=Rerun)

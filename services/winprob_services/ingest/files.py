"""Files and folders as a source."""

import asyncio
import datetime
import logging
import math
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from msgspec import msgpack

from winprob.errors import InputError
from winprob.feeds.files import read_games
from winprob.game.details import Game
from winprob_services.ingest.outlet import Outlet
from winprob_services.ingest.replay import Showing, backfill, off_the_loop, show
from winprob_services.ingest.settings import IngestSettings

log = logging.getLogger(__name__)

MOST_GAMES_AT_ONCE = 15  # A full night. Only games with no date, or made-up ones, come in greater numbers.


async def replay_files(outlet: Outlet, settings: IngestSettings, paths: Sequence[Path]) -> None:
    await replay(outlet, settings, _read(outlet, paths, Path(settings.games) if settings.games else None))


async def replay(outlet: Outlet, settings: IngestSettings, games: AsyncIterator[Game]) -> None:
    """Flat out as they are read, or else night after night without the idle hours."""
    if settings.pace == math.inf:
        async for game in games:
            await backfill(outlet, game)
        return
    nights: defaultdict[datetime.date, list[bytes]] = defaultdict(list)
    async for game in games:  # Packed, since ten seasons of plays would take gigabytes as objects.
        nights[game.details.date or datetime.date.max].append(await asyncio.to_thread(_pack, game))
    finished = 0
    for date in sorted(nights):
        night = nights.pop(date)
        for first in range(0, len(night), MOST_GAMES_AT_ONCE):
            together = night[first : first + MOST_GAMES_AT_ONCE]
            showings = [await Showing.of(outlet, _unpack(packed), settings.start) for packed in together]
            finished += sum(showing.finished for showing in showings)
            # Two files can hold one game under two providers' ids.
            once = {showing.game_id: showing for showing in showings if not showing.finished}
            await show(list(once.values()), settings.pace)
    if finished:
        log.warning(
            "skipped %d games that Redis has to their end; a new --data-dir shows them again", finished
        )


async def _read(outlet: Outlet, paths: Sequence[Path], table: Path | None) -> AsyncIterator[Game]:
    errors: list[InputError] = []

    async def report() -> None:
        while errors:
            await outlet.reject(errors.pop(0))

    try:
        async for game in off_the_loop(read_games(paths, table, errors.append)):
            await report()
            yield game
    except InputError as error:  # The table of games is unusable.
        errors.append(error)
    await report()


def _pack(game: Game) -> bytes:
    return zlib.compress(msgpack.encode(game), 1)


def _unpack(packed: bytes) -> Game:
    return msgpack.decode(zlib.decompress(packed), type=Game)

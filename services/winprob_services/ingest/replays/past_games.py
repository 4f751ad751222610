"""nba:GAME_ID, a past game fetched once and replayed."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from winprob.errors import InputError
from winprob.feeds.files.games_table import read_games_table
from winprob.feeds.nba import live as nba_live
from winprob_services.ingest.polled.bounds import decode_document
from winprob_services.ingest.polled.fetching import Backoff, Client, FeedError, read_body
from winprob_services.ingest.polled.nba import Nba
from winprob_services.ingest.replays.files import replay_games
from winprob_services.ingest.replays.games import Rerun
from winprob_services.ingest.replays.rehearsal import Rehearsal
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

TRIES = 4


async def replay_past_games(
    sender: Sender, rehearsal: Rehearsal, settings: IngestSettings, game_ids: Sequence[str]
) -> None:
    await replay_games(sender, rehearsal, settings, _fetch_all(Nba(sender, settings), game_ids))


async def _fetch_all(feed: Nba, game_ids: Sequence[str]) -> AsyncIterator[Rerun]:
    errors: list[InputError] = []
    known = {}
    try:
        if feed.settings.games:
            known = await asyncio.to_thread(read_games_table, Path(feed.settings.games), errors.append)
    except InputError as error:
        errors.append(error)
    async with feed.session() as session:
        for game_id in game_ids:
            try:
                document = await _fetch(feed, feed.connect(session), game_id)
                game = nba_live.read_play_by_play(document, known.get(game_id), errors.append)
                if not game.plays:
                    raise InputError("the answer has no plays")
                yield Rerun(*game)
            except (InputError, FeedError) as error:
                await feed.sender.reject(f"nba:{game_id}: {error}", game_id)
    for refused in errors:
        await feed.sender.reject(refused)


async def _fetch(feed: Nba, client: Client, game_id: str) -> Any:
    backoff, tries = Backoff(feed.sender, f"game {game_id}", feed.poll_s / 2), 0
    while True:
        try:
            async with client.open(feed.game_url(game_id), {}) as response:
                return decode_document(await read_body(response, client.timeout_s))
        except FeedError as error:
            if error.cause in ("403", "404"):
                raise InputError(
                    f"{error}: the game has not begun, is from before 2019, or the NBA refuses us. "
                    + feed.ADVICE["403"]
                ) from None
            if (tries := tries + 1) == TRIES:
                raise
            await backoff.failed(error)

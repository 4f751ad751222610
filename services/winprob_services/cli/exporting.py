"""Stored games as the table that `winprob score` writes, with each game's details beside its rows."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from rich.console import Console
from rich.progress import track

from winprob.errors import InputError
from winprob.game.rules import League
from winprob.score_table import GAMES_PER_PART, play_table
from winprob.tables import write_table
from winprob_services.bus import keys, timelines
from winprob_services.bus.connection import BUS_ERRORS
from winprob_services.bus.settings import BusSettings
from winprob_services.cli.supervisor.embedded import reach_stored

_DETAILS = pl.Schema(
    dict.fromkeys(
        ("game_id", "home", "away", "season_type", "origin", "forecaster", "model_version"), pl.String()
    )
    | {"home_won": pl.Int8()}
)


async def export_games(
    settings: BusSettings,
    data_dir: Path | None,
    forecaster: str | None,
    output: Path,
    leagues: Sequence[League] = (),
) -> None:
    console, loop, written = Console(stderr=True), asyncio.get_running_loop(), 0
    async with reach_stored(settings, data_dir, console.out) as bus:
        ids = [game_id.decode() for game_id in await bus.redis.zrange(keys.GAMES_BY_START, 0, -1)]

        def parts() -> Iterator[pl.DataFrame]:
            nonlocal written
            starts = range(0, len(ids), GAMES_PER_PART)
            for start in track(
                starts, "Exporting", console=console, transient=True, disable=not console.is_terminal
            ):
                reading = timelines.read_many(bus, ids[start : start + GAMES_PER_PART])
                try:
                    part = _table(
                        asyncio.run_coroutine_threadsafe(reading, loop).result(), forecaster, leagues
                    )
                except BUS_ERRORS as error:
                    raise InputError(f"lost Redis while exporting: {error}") from None
                written += part["game_id"].n_unique()
                yield part
            if not written:
                whose = (
                    (f" of {' or '.join(leagues)}" if leagues else ""),
                    f" for {forecaster}" if forecaster else "",
                )
                raise InputError("no finished game{} is stored{}".format(*whose))

        await asyncio.to_thread(write_table, parts(), output)
    console.out(f"Wrote {written:,} game{'s' * (written != 1)} to {output}", highlight=False)


def _table(
    stored: list[timelines.StoredTimeline], forecaster: str | None, leagues: Sequence[League]
) -> pl.DataFrame:
    games, details = [], []
    for timeline in stored:
        if (header := timeline.header) is None or header.home_won is None:
            continue
        name, game = forecaster or header.forecaster, header.details
        if (not leagues or game.rules.league in leagues) and (rows := timeline.rows.get(name)):
            games.append((game, rows))
            about = (
                game.home,
                game.away,
                game.season_type,
                game.origin or "live",
                name,
                header.versions.get(name),
            )
            details.append((game.game_id, *about, int(header.home_won)))
    table = play_table(games)
    # An outside forecaster's rows have no final, so the outcome comes from the game.
    joined = table.drop("home_won").join(
        pl.DataFrame(details, _DETAILS, orient="row"), "game_id", maintain_order="left"
    )
    return joined.select(*table.columns, pl.exclude(table.columns))

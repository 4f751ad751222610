"""`winprob score` on one season, beside pbpstats parsing the same games into possessions.

Ours is the whole command from a cold start, to a CSV file. The peer is already imported, writes
nothing and gives no probabilities, but it also tracks line-ups. Games that it cannot parse without the
network are left out of both timings.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import polars as pl
from pbpstats.data_loader import StatsNbaPossessionFileLoader, StatsNbaPossessionLoader

from benchmarks.timing import Cost, compare, measure
from tests.needs import DATA, command

SEASON = "2023-24"


class NoShotChart:
    """pbpstats would also load each shot's coordinates, which possessions do not need."""

    file_directory = None

    def load_data(self, game_id: str) -> tuple[dict[str, object], dict[str, object]]:
        empty: dict[str, object] = {"resultSets": [{"headers": [], "rowSet": []}]}
        return empty, empty


def time_pbpstats(plays: pl.DataFrame, folder: Path) -> dict[str, Cost]:
    """The cost of each game that it can parse, from the endpoint's JSON on disk."""
    (folder / "pbp").mkdir()
    source = StatsNbaPossessionFileLoader(str(folder))
    source.enhanced_pbp_source_loader.shots_source_loader = NoShotChart()
    costs = {}
    with patch("requests.Session.request", side_effect=ConnectionError("the benchmark is offline")):
        for (game_id,), game in plays.group_by("GAME_ID", maintain_order=True):
            document = {"resultSets": [{"headers": game.columns, "rowSet": game.rows()}]}
            (folder / "pbp" / f"stats_{game_id}.json").write_text(json.dumps(document))
            try:
                costs[game_id] = measure(lambda game_id=game_id: StatsNbaPossessionLoader(game_id, source))
            except Exception:  # It has no common class for the games that it gives up on.
                continue
    return costs


def main() -> None:
    season = DATA / "playbyplay_v2" / f"{SEASON}.parquet"
    if not season.exists():
        sys.exit(f"{season} is absent; set WINPROB_TEST_DATA to the folder of real games")
    plays = pl.read_parquet(season)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        costs = time_pbpstats(plays, folder)
        same = plays.filter(pl.col("GAME_ID").is_in(list(costs)))
        same.write_parquet(folder / "season.parquet")
        score = command(
            "score", folder / "season.parquet", "--games", DATA / "games.csv", "-o", folder / "out.csv"
        )
        ours = measure(lambda: subprocess.run(score, check=True), repeats=3)
    peer = Cost(*map(sum, zip(*costs.values(), strict=True)))
    games = f"{len(costs):,} of {SEASON}'s {plays['GAME_ID'].n_unique():,} games"
    work = f"winprob score, {games}, {len(same):,} plays"
    compare(work, ours, "pbpstats (it also tracks line-ups)", peer, "20x faster")


if __name__ == "__main__":
    main()

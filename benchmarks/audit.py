"""`winprob audit` on ten million rows beside polars reading and sorting them, each in its own process."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.simulate import python
from benchmarks.timing import compare
from winprob.simulate.brownian import BrownianProcess
from winprob.tables import write_table

ROWS = 10_000_000
PEER = "import sys, polars as pl; pl.read_{}(sys.argv[1]).sort('series', 'time')"


def forecasts(rows_per_series):
    process = BrownianProcess(rate=(rows_per_series - 1) / 48)
    games = pl.concat(batch.table() for batch in process.draw(ROWS // rows_per_series, seed=0))
    time = pl.col("period") * 720 - pl.col("clock")
    return games.select(series="game_id", time=time, prob="p_home", outcome="home_won")


def main():
    games = forecasts(500)
    cases = [
        ("20,000 series", "parquet", games),
        ("20,000 numbered series", "parquet", games.with_columns(pl.col("series").rle_id())),
        ("20,000 series", "csv", games),
        ("20,000 series, shuffled", "parquet", games.sample(fraction=1, shuffle=True, seed=0)),
        ("500,000 series", "parquet", forecasts(20)),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for shape, kind, frame in cases:
            write_table(frame, path := Path(folder, f"forecasts.{kind}"))
            ours = python("-m", "winprob_services", "audit", path, "--json")
            peer = python("-c", PEER.format(kind), path)
            compare(f"audit, {len(frame):,} rows of {kind}, {shape}", ours, "polars", peer, "within 5x")


if __name__ == "__main__":
    main()

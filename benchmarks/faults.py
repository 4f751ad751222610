"""The fault test at length: `python -m benchmarks.faults [--faults 200] [--cluster]`."""

import asyncio
import random
import sys
import tempfile
from pathlib import Path

import cyclopts
from rich.progress import Progress

from tests.system.faults import clean_results, run_with_faults
from tests.system.nights import nights as real_nights


def main(*, faults: int = 200, nights: int = 20, seed: int = 1, cluster: bool = False) -> None:
    replayed = real_nights(nights, random.Random(seed))
    with tempfile.TemporaryDirectory() as folder, Progress(transient=True) as progress:
        bar = progress.add_task("Faults", total=faults)
        run = run_with_faults(
            Path(folder), replayed, faults, seed, cluster=cluster, on_fault=lambda: progress.advance(bar)
        )
        faulty, struck = asyncio.run(run)
    clean = asyncio.run(clean_results(replayed))
    messages = sum(len(game.sent) for night in replayed for game in night)
    rated = sum(prior == "ratings" for prior, _ in clean.priors.values())
    print(
        f"{len(clean.priors)} games, {rated} by ratings, {messages:,} messages, {len(clean.alert_ids)} alerts"
    )
    print(", ".join(f"{name} {how} {count}" for (name, how), count in sorted(struck.items())))
    for name, ours, theirs in zip(clean._fields, faulty, clean, strict=True):
        print(f"  {name}: {'equal' if ours == theirs else 'DIFFERENT'}")
    sys.exit(faulty != clean)


if __name__ == "__main__":
    cyclopts.run(main)

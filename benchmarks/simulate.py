"""`winprob simulate` beside drawing the normals and applying Φ. Each is a process of its own."""

import subprocess
import sys

from benchmarks.timing import compare, measure

GAMES = 100_000
PEER = f"""
import numpy as np
from scipy.special import ndtr
generator = np.random.default_rng(0)
for _ in range({GAMES} // 200):  # Batches that fit the cache are its fastest form.
    normals = generator.standard_normal((200, 480))
    ndtr(normals, out=normals)
"""


def python(*arguments):
    """The cost of a fresh interpreter that runs these arguments."""
    command = [sys.executable, *map(str, arguments)]
    return measure(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats=3)


def main():
    ours = python("-m", "winprob_services", "simulate", "--process", "brownian", "--games", GAMES)
    compare(f"simulate, {GAMES:,} Brownian games", ours, "normals and Φ", python("-c", PEER), "within 1.5x")


if __name__ == "__main__":
    main()

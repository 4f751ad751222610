"""`make bench`: every speed benchmark, each in a process of its own."""

import subprocess
import sys

SPEED = (
    "throughput",
    "latency",
    "saturday",
    "fanout",
    "score",
    "readers",
    "audit",
    "simulate",
    "interfaces",
    "routes",
    "pages",
)

failed = [name for name in SPEED if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)

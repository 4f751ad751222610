"""Timing ours and a peer in the same run, by the wall and by CPU, since shared machines are noisy."""

import resource
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float


def cpu_s() -> float:
    """CPU time of this process and of the children that it has waited for."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(work: Callable[[], object], repeats: int = 1) -> Cost:
    """The least cost of `repeats` runs."""
    costs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), cpu_s()
        work()
        costs.append(Cost(time.perf_counter() - wall, cpu_s() - cpu))
    return Cost(*map(min, zip(*costs, strict=True)))


def compare(work: str, ours: Cost, peer_name: str, peer: Cost, target: str) -> None:
    """Print both costs and their ratios."""

    def ratio(mine: float, theirs: float) -> str:
        return f"{theirs / mine:.2f}x faster" if mine <= theirs else f"{mine / theirs:.2f}x slower"

    print(f"{work} (target: {target})")
    for name, cost in (("winprob", ours), (peer_name, peer)):
        print(f"  {name:<44} wall {cost.wall_s:9.4g} s   CPU {cost.cpu_s:9.4g} s")
    print(
        f"  {'winprob is':<44} wall {ratio(ours.wall_s, peer.wall_s)}   CPU {ratio(ours.cpu_s, peer.cpu_s)}",
        flush=True,
    )

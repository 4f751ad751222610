"""How often the verdict and the drift alert cry wolf, and how soon they catch a wrong forecaster.

python -m benchmarks.alarms [SEASONS] [POSSESSION_GAMES]
"""

import sys

from tests.audit.alarms import (
    false_alarms,
    power,
)
from winprob.audit.detector import SEASON


def main(seasons=300, possession_games=20_000):
    print(f"Seasons of {SEASON} games with a false alarm, looking after every game (target: at most 1%)")
    for name, count in false_alarms(seasons, possession_games).items():
        print(f"  {name:<32}{count:>5} of {seasons}")
    print(f"Median games to catch σ = 1.6 in {seasons} trials (targets: 70; a tenth of outcomes'; drift 150)")
    for name, games in power(seasons).items():
        print(f"  {name:<32}{games:>7g}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

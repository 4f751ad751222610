"""How often each game alert fires in real games, and the rarities that the sentences quote."""

from collections import Counter

import cyclopts

from tests.system.real_games import real_games
from winprob.alerts.sentences import SIZES
from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Watch
from winprob.models import load_model
from winprob.timeline import timelines


def main(*seasons: str) -> None:
    games, alerts, with_one = 0, Counter(), Counter()
    for season in seasons or ("2024-25",):
        for _, rows in timelines(load_model(), real_games(season=season)):
            games += 1
            causes = Watch(Thresholds(), rows).causes(rows[-1].p_home == 1, rows[0].p_home)
            alerts.update(cause.kind for cause in causes)
            for size in SIZES:
                causes = Watch(Thresholds(swing=100 * size, stretch=100 * size), rows).causes()
                if not (
                    found := {(cause.kind, size) for cause in causes if cause.kind in ("swing", "stretch")}
                ):
                    break
                with_one.update(found)
    print(f"Alerts a game at the default thresholds, over {games:,} games")
    for kind, count in alerts.most_common():
        print(f"  {kind:<16} {count / games:.3f}")
    print(f"The share of games with a move of at least {SIZES}")
    for kind in ("swing", "stretch"):
        print(f"  {kind:<16}", ", ".join(f"{with_one[kind, size] / games:.2g}" for size in SIZES))


if __name__ == "__main__":
    cyclopts.run(main)

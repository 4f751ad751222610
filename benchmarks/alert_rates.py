"""How often each game alert fires in real games."""

from collections import Counter

import cyclopts

from tests.system.real_games import real_games
from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Watch
from winprob.game.leagues import NBA
from winprob.models import load_model
from winprob.timeline import timelines


def main(*seasons: str) -> None:
    games, alerts = 0, Counter()
    for season in seasons or ("2024-25",):
        for _, rows in timelines(load_model(), real_games(season=season)):
            games += 1
            causes = Watch(Thresholds(), rows, NBA).causes(rows[-1].p_home == 1, rows[0].p_home)
            alerts.update(cause.kind for cause in causes)
    print(f"Alerts a game at the default thresholds, over {games:,} games")
    for kind, count in alerts.most_common():
        print(f"  {kind:<16} {count / games:.3f}")


if __name__ == "__main__":
    cyclopts.run(main)

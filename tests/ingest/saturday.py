"""A college Saturday on a loopback site: many copies of one ESPN summary, each at its own stage.

`python -m tests.ingest.saturday` measures 150 real games at their real pace, with the default settings.
"""

import asyncio
import bisect
import datetime
import json
import random
import sys
import time
from functools import partial

import numpy as np

from tests.feeds.providers import iso
from tests.ingest.ingesting import ingesting
from tests.ingest.site import Site, scoreboard_of, summary_of
from tests.needs import real_data
from tests.stack import stack_on_a_new_server
from winprob_services.model.settings import ModelSettings

MEN = "mens-college-basketball"


def threes(count):
    """The plays of a game in which only the home side scores."""
    shots = [
        {"type": {"text": "JumpShot"}, "team": {"id": "home"}, "scoringPlay": True, "scoreValue": 3}
        | {"period": {"number": 1 + 2 * k // count}, "clock": {"displayValue": f"{19 - 2 * k % count}:00"}}
        | {"homeScore": 3 * k + 3, "awayScore": 0}
        for k in range(count)
    ]
    end = {"type": {"text": "End Game"}, "scoringPlay": False, "clock": {"displayValue": "0:00"}}
    return [play | {"id": str(k)} for k, play in enumerate([*shots, shots[-1] | end])]


class Saturday:
    """Game k is `Away k` at `Home k`, in conference k % 10. It has had `shown[game_id]` of the plays."""

    def __init__(self, site, games, plays, team_ids=("home", "away"), slug=MEN, first_id=401_000_000):
        self.site, self.plays, self._team_ids, self._slug = site, plays, team_ids, slug
        self.ids = [str(first_id + k) for k in range(games)]
        self.shown = dict.fromkeys(self.ids, 1)
        self.withheld = dict.fromkeys(self.ids, 0)  # Plays that only the scoreboard has yet.
        self._tip_off = iso(time.time() - 60)
        self._encoded = [json.dumps(play) for play in plays]
        site.pages[scoreboard_of(slug)] = self._scoreboard
        for game_id in self.ids:
            site.pages[summary_of(slug, game_id)] = partial(self._summary, game_id)

    def asked(self, game_id):
        return self.site.asked[summary_of(self._slug, game_id)]

    def requests(self):
        return sorted(at for times in self.site.asked.values() for at in times)

    def _event(self, game_id):
        k, last = int(game_id) % 1000, self.plays[self.shown[game_id] - 1]
        sides = [
            {"homeAway": side, "score": str(last[f"{side}Score"])}
            | {"team": {"id": team_id, "abbreviation": f"{side[0].upper()}{k}", "conferenceId": str(k % 10)}}
            for side, team_id in zip(("home", "away"), self._team_ids, strict=True)
        ]
        for side in sides:
            side["team"]["location"] = f"{side['homeAway'].title()} {k}"
        state = "post" if last is self.plays[-1] else "in"
        moment = {"period": last["period"]["number"], "displayClock": last["clock"]["displayValue"]}
        game = {"date": self._tip_off, "competitors": sides, "status": {"type": {"state": state}} | moment}
        return {"id": game_id, "competitions": [game | {"situation": {"lastPlay": {"id": last["id"]}}}]}

    def _scoreboard(self):
        events = list(map(self._event, self.ids))
        return json.dumps({"leagues": [{"slug": self._slug}], "events": events}).encode()

    def _summary(self, game_id):
        header = json.dumps(self._event(game_id) | {"league": {"slug": self._slug}})
        plays = ",".join(self._encoded[: self.shown[game_id] - self.withheld[game_id]])
        return f'{{"header": {header}, "plays": [{plays}]}}'.encode()


def busiest(times, span_s):
    """The most requests in any span of that length."""
    return max(bisect.bisect_left(times, at + span_s) - k for k, at in enumerate(times))


async def measure(games=150, seconds=300, warm_up_s=60):
    plays = json.loads(real_data("leagues/ncaa-men/feeds/summary_mbb_2026_final.json").read_bytes())["plays"]
    stamps = [datetime.datetime.fromisoformat(play["wallclock"]).timestamp() for play in plays]
    times = (np.maximum.accumulate(stamps) - stamps[0]).tolist()
    rng, lags, stalled = random.Random(1), [], set()
    async with Site() as site, stack_on_a_new_server() as stack:
        await stack.restart(ModelSettings(model="brownian"))
        day = Saturday(site, games, plays, team_ids=("150", "258"))
        began = time.time()
        tips = {game_id: began - rng.uniform(0, times[-1] - seconds - warm_up_s) for game_id in day.ids}
        aired = dict.fromkeys(day.ids, 0)
        options = site.league_urls | {"league": ("ncaa-men",), "poll_seconds": 2}
        async with ingesting(stack.bus, "espn", site=site, **options):
            while (now := time.time()) < began + warm_up_s + seconds:
                for game_id, tip in tips.items():
                    day.shown[game_id] = bisect.bisect_right(times, now - tip)
                for ticker in await stack.tickers():
                    happened = [
                        tips[ticker.game_id] + at for at in times[aired[ticker.game_id] : ticker.rows]
                    ]
                    lags += [now - at for at in happened if at > began + warm_up_s]
                    aired[ticker.game_id] = ticker.rows
                    if ticker.stalled:
                        stalled.add(ticker.game_id)
                await asyncio.sleep(0.25)
    requests = day.requests()
    steady = [at for at in requests if at > requests[0] + warm_up_s]
    print(
        f"{games} games: {len(steady) / seconds:.1f} requests a second, at most {busiest(requests, 1)} in any"
    )
    median, high, most = np.percentile(lags, [50, 95, 100])
    print(f"{len(lags):,} plays on air after {median:.1f} s (95%: {high:.1f}, all: {most:.1f})")
    print(f"{len(stalled)} games were marked as stalled")


if __name__ == "__main__":
    asyncio.run(measure(*map(int, sys.argv[1:])))

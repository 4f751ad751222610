"""The game logic that the peers share: the library's, with no corrections, summaries or recovery."""

from collections import defaultdict

from msgspec import Struct, json

from winprob.alerts.thresholds import Thresholds
from winprob.alerts.watch import Watch
from winprob.game.details import Details
from winprob.game.leagues import NBA
from winprob.game.machine import states_of
from winprob.game.plays import Play
from winprob.game.rows import Row
from winprob.game.state import State
from winprob.models import load_model
from winprob.timeline import Stretch, score_stretches

PLAYS, FORECASTS, GROUP, DONE = "plays", "forecasts", "workers", "done"


class Played(Struct, array_like=True, gc=False):
    game_id: str
    home_spread: float | None
    play: Play


class Forecast(Struct, array_like=True, gc=False):
    game_id: str
    row: Row


class Model:
    def __init__(self):
        self._model, self._states = load_model(), defaultdict(State)

    def forecasts(self, played):
        """One call of the model for the whole batch."""
        by_game = defaultdict(list)
        for one in played:
            by_game[one.game_id, one.home_spread].append(one.play)
        stretches = []
        for (game_id, home_spread), plays in by_game.items():
            states = states_of(plays, self._states[game_id], NBA)
            self._states[game_id] = states[-1]
            stretches.append(Stretch(Details(game_id, home_spread=home_spread), plays, states))
        scored = zip(stretches, score_stretches(self._model, stretches), strict=True)
        return [Forecast(stretch.details.game_id, row) for stretch, own in scored for row in own.rows]


class Monitor:
    def __init__(self):
        self._watches = defaultdict(lambda: Watch(Thresholds(), (), NBA))

    def publish(self, forecasts, pipeline):
        """For each game in the batch: its rows, its latest state and an update."""
        by_game = defaultdict(list)
        for one in forecasts:
            by_game[one.game_id].append(one.row)
        latest = {}
        for game_id, rows in by_game.items():
            (watch := self._watches[game_id]).extend(rows)
            latest[game_id] = json.encode([game_id, rows[-1], watch.home, watch.away, watch.causes()])
            pipeline.rpush(f"timeline:{game_id}", encoded := json.encode(rows))
            pipeline.xadd("updates", {"game": latest[game_id], "rows": encoded})
        pipeline.hset("games", mapping=latest)
        pipeline.incrby(DONE, len(forecasts))

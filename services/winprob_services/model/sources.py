"""One source's account of a game, and which account goes on air."""

from collections.abc import Mapping

from winprob.game.playlist import Edit, PlayList
from winprob.game.plays import MAX_PLAYS, Play
from winprob.game.rules import elapsed
from winprob.game.state import FINAL, State
from winprob.timeline import states_of
from winprob_services.model.settings import ModelSettings

# A source with no period rows goes quiet for half-time with some of the last possession on the clock.
_LAST_POSSESSION_S = 35
_FAR_BEHIND_S = 30


class Source:
    def __init__(self) -> None:
        self.list: PlayList[Play] = PlayList(MAX_PLAYS)
        self.edited_at = 0.0
        self.heard_at: float | None = None  # None for a source that has no polls or heartbeats.
        self._states = [State()]

    def apply(self, edit: Edit[Play], at: float) -> int:
        """Make the edit, and return the index of the first play that it changed."""
        start = self.list.apply(edit)
        del self._states[start + 1 :]
        self.edited_at = max(self.edited_at, at)
        return start

    @property
    def states(self) -> "list[State]":
        """The state before the first play, then after each."""
        if (known := len(self._states) - 1) < len(self.list.plays):
            self._states[known:] = states_of(self.list.plays[known:], self._states[known])
        return self._states

    @property
    def progress(self) -> tuple[bool, float]:
        state = self.states[-1]
        return (True, 0.0) if state.phase == FINAL else (False, elapsed(state.period, state.clock))

    def stalled_since(self, now: float, settings: ModelSettings) -> float | None:
        state = self.states[-1]
        if state.phase == FINAL:
            return None
        heard_at = None if self.heard_at is None else max(self.heard_at, self.edited_at)
        if heard_at is not None and now - heard_at > settings.stall_silence:
            return heard_at
        at_half_time = state.period == 2 and state.clock <= _LAST_POSSESSION_S
        patience = settings.stall_half_time if at_half_time else settings.stall_no_play
        return self.edited_at if now - self.edited_at > patience else None


def choose(
    sources: Mapping[str, Source],
    ranks: Mapping[str, int],
    current: str | None,
    now: float,
    settings: ModelSettings,
) -> str | None:
    """The preferred source that is keeping up. A switch never goes back in game time."""
    playing = {name: source for name, source in sources.items() if source.list.plays}
    if len(playing) < 2:
        return next(iter(playing), None)
    over, furthest = max(source.progress for source in playing.values())
    on_air = playing[current].progress if current in playing else (False, 0.0)

    def preference(name: str) -> tuple[bool, int, bool]:
        source = playing[name]
        behind = source.progress < (over, furthest - _FAR_BEHIND_S)
        lagging = behind and now - source.edited_at > settings.stall_silence
        return lagging or source.stalled_since(now, settings) is not None, ranks[name], name != current

    return min((name for name in playing if playing[name].progress >= on_air), key=preference)

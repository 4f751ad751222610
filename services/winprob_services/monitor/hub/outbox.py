"""Numbers the hub's updates, and trims the stream by age."""

from msgspec import Struct

from winprob_services.bus import keys
from winprob_services.bus.commit import Writes
from winprob_services.bus.limits import HISTORY_S
from winprob_services.bus.messages.updates import UpdateKind

_MARK_EVERY_S = 30


class HubState(Struct):
    number: int = 0  # Of the last update.
    at: float = 0.0
    marks: list[tuple[float, int]] = []  # Now and then, the time and the number reached.
    backfilled: list[str] = []  # The few backfilled games that are on the board.
    pulses: dict[int, float] = {}  # By shard.
    unsettled: dict[str, bool] = {}  # Calibration keys that are out of date, and whether only by backfill.
    withheld: list[str] = []  # The latest alerts that are unannounced only because their games are hidden.


class Outbox(Writes):
    def __init__(self, state: HubState, now: float) -> None:
        super().__init__()
        self._state = state
        self.now = state.at = max(state.at, now)

    def update(self, kind: UpdateKind, key: str, data: bytes, before: bytes | None) -> None:
        self._state.number += 1
        fields = ("at", self.now, "kind", kind, "key", key, "data", data, "before", before or b"")
        self.add("XADD", keys.UPDATES, f"{self._state.number}-0", *fields)

    def trim(self) -> None:
        marks = self._state.marks
        if not marks or self.now - marks[-1][0] >= _MARK_EVERY_S:
            marks.append((self.now, self._state.number))
        while self.now - marks[0][0] > HISTORY_S:
            # The marked update itself stays, so the stream always shows the number reached.
            self.add("XTRIM", keys.UPDATES, "MINID", f"{marks.pop(0)[1]}-0")

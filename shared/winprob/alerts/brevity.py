"""Which alerts are worth a message to people, who mute a channel that tells one story six times."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from winprob.alerts.alert import AT_THE_FINAL, Alert, AlertKind

RARE: Final = 50  # A chat's `min_rarity`, unless it chooses its own alerts.
MOST_IN_PLAY: Final = 2
RARER_BY: Final = 3


class Told(NamedTuple):
    kind: AlertKind
    rarity: float


def is_worth_telling(alert: Alert, told: Sequence[Told]) -> bool:
    """Given what has been told of its game: one result, and a second alert in play only if far rarer."""
    alike = [one.rarity for one in told if (one.kind in AT_THE_FINAL) == (alert.kind in AT_THE_FINAL)]
    if alert.kind in AT_THE_FINAL:
        return not alike
    return len(alike) < MOST_IN_PLAY and (alert.rarity or 0) >= RARER_BY * max(alike, default=0)

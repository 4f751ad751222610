"""What liveData and PlayByPlayV3 share, and how to tell them apart."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from winprob.feeds.documents import shaped

# The two have the same fields, but each has action types that the other lacks.
LIVE_DATA_ONLY = ("2pt", "3pt", "freethrow", "jumpball", "steal", "block")
V3_ONLY = ("made shot", "missed shot", "free throw", "jump ball")


class _PlayByPlay(Struct, rename="camel"):
    game_id: str
    actions: list[Any]


class _Document(Struct):
    game: _PlayByPlay


def id_and_actions(document: object) -> tuple[str, list[Any]]:
    game = shaped(document, _Document).game
    return game.game_id, game.actions


def is_v3(action_types: Iterable[object], has_action_id: bool) -> bool:
    """By the first action type that only one format has or, before there is any, by V3's own field."""
    words = (str(action_type).strip().lower() for action_type in action_types)
    return next((word in V3_ONLY for word in words if word in V3_ONLY + LIVE_DATA_ONLY), has_action_id)

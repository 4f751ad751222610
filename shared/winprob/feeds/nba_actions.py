"""What liveData and PlayByPlayV3 share: the document, and most of an action's fields."""

from typing import Any

from msgspec import Struct

from winprob.errors import InputError
from winprob.feeds.documents import shaped
from winprob.feeds.play_rows import FeedRow
from winprob.game.clock import clock_seconds
from winprob.game.plays import MAX_NAME, MAX_TEXT


class Action(FeedRow, rename="camel"):
    period: int
    clock: str
    action_type: str = ""
    sub_type: str = ""
    team_tricode: str | None = None
    score_home: int | str | None = None
    score_away: int | str | None = None
    player_name_i: str = ""
    description: str = ""

    def play(self) -> dict[str, Any]:
        """The fields of `Play` that both formats state alike."""
        return {
            "period": self.period,
            "clock": clock_seconds(self.clock),
            "home_score": _score(self.score_home),
            "away_score": _score(self.score_away),
            "player": self.player_name_i[:MAX_NAME] or None,
            "text": self.description[:MAX_TEXT].replace("\N{NO-BREAK SPACE}", " "),
        }


class _PlayByPlay(Struct, rename="camel"):
    game_id: str
    actions: list[Any]


class _Document(Struct):
    game: _PlayByPlay


def id_and_actions(document: object) -> tuple[str, list[Any]]:
    game = shaped(document, _Document).game
    return game.game_id, game.actions


def _score(stated: int | str | None) -> int | None:
    try:
        return None if stated is None or stated == "" else int(stated)
    except ValueError:
        raise InputError(f"a score is {str(stated)[:30]!r}, which is not a whole number") from None

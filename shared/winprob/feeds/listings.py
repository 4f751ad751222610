"""What the providers' schedules and games have in common."""

import re
from contextlib import suppress

import msgspec

from winprob.errors import InputError
from winprob.feeds.documents import shaped
from winprob.feeds.nba import conventions as nba
from winprob.game.details import Details, SeasonType, Status
from winprob.game.plays import Score
from winprob.game.teams import find_team


def listing(
    game_id: str,
    home: str,
    away: str,
    tip_off: str | None,
    season_type: SeasonType | None,
    status: Status,
    score: tuple[object, object] = (None, None),
) -> Details:
    """A game's details, within their bounds."""
    details = Details(
        game_id, home, away, tip_off=nba.timestamp(tip_off), season_type=season_type, status=status
    )
    details = shaped(msgspec.structs.asdict(details), Details).dated()
    if status == "final":
        with suppress(InputError):  # The plays may still give it.
            points = shaped(score, tuple[Score, Score])
            return msgspec.structs.replace(details, final_score=points if points[0] != points[1] else None)
    return details


def has_an_nba_team(home: str | None, away: str | None) -> bool:
    """All-Star games have none, and rules of their own. Nor has a play-off game that awaits both teams."""
    return bool(find_team(home) or find_team(away))


def check_teams(details: Details) -> Details:
    if not has_an_nba_team(details.home, details.away):
        raise InputError(f"{details.away} at {details.home} is not an NBA game, and only those can be scored")
    return details


def called_off(words: str) -> Status | None:
    if re.search("ppd|postponed", words, re.IGNORECASE):
        return "postponed"
    return "abandoned" if re.search("cancel|suspended|forfeit|unnecessary", words, re.IGNORECASE) else None

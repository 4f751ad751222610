"""What the providers' schedules and games have in common."""

import re
from contextlib import suppress

from msgspec.structs import asdict, replace

from winprob.errors import InputError
from winprob.feeds.documents import shaped
from winprob.feeds.nba import conventions as nba
from winprob.game.details import Details, Status
from winprob.game.plays import Score
from winprob.game.teams import find_team, teams_of

UNDECIDED = "TBD"  # A side of a play-off game that has yet to be earned.


def listing(details: Details, tip_off: str | None, score: tuple[object, object] = (None, None)) -> Details:
    """The details within their bounds, with the time of the tip and a finished game's score."""
    details = shaped(asdict(details) | {"tip_off": nba.timestamp(tip_off)}, Details).dated()
    if details.status == "final":
        with suppress(InputError):  # The plays may still give it.
            points = shaped(score, tuple[Score, Score])
            return replace(details, final_score=points if points[0] != points[1] else None)
    return details


def has_a_league_team(details: Details) -> bool:
    """All-Star games have none, and rules of their own. Nor has a play-off game that awaits both teams."""
    league, teams = details.rules.league, (details.home, details.away)
    if teams_of(league):
        return any(find_team(team, league) for team in teams)
    return teams != (UNDECIDED, UNDECIDED)


def check_teams(details: Details) -> Details:
    if not has_a_league_team(details):
        title, fix = details.rules.title, "" if details.league else "; give its league with --league"
        raise InputError(f"{details.away} at {details.home} is not a game of the {title}'s teams{fix}")
    return details


def called_off(words: str) -> Status | None:
    if re.search("ppd|postponed", words, re.IGNORECASE):
        return "postponed"
    return "abandoned" if re.search("cancel|suspended|forfeit|unnecessary", words, re.IGNORECASE) else None

"""What ESPN says of a game apart from its plays, on a scoreboard and at the head of a summary."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from winprob.errors import InputError
from winprob.feeds.documents import shaped
from winprob.feeds.espn import LEAGUES
from winprob.feeds.espn.teams import Team, with_teams
from winprob.feeds.listings import called_off, listing
from winprob.feeds.play_rows import clock_in
from winprob.game.details import Details, SeasonType, Status
from winprob.game.plays import Period, Play, Side
from winprob.game.rules import League
from winprob.scoreboard.reading import Reading, moment_id

SEASON_TYPES: dict[int, SeasonType] = {1: "preseason", 2: "regular", 3: "playoffs", 5: "play_in"}
STATES: dict[str, Status] = {"pre": "scheduled", "in": "live", "post": "final"}
_BREAKS = ("STATUS_HALFTIME", "STATUS_END_PERIOD")


class WrittenLeague(Struct):
    slug: str = ""
    name: str = ""
    calendar: Any = None


class _Season(Struct):
    type: int = 0


class _Competitor(Struct, rename="camel"):
    home_away: Side
    team: Team
    score: Any = None


class _StatusType(Struct):
    name: str = ""
    state: str = "pre"


class _Status(Struct, rename="camel"):
    type: _StatusType
    period: Any = None
    display_clock: Any = None


class Identified(Struct, gc=False):
    id: int | str | None = None


class _Situation(Struct, rename="camel"):
    last_play: Identified | None = None


class _Competition(Struct, rename="camel"):
    competitors: list[_Competitor]
    status: _Status
    date: str | None = None
    neutral_site: bool | None = None
    situation: _Situation | None = None


class WrittenEvent(Struct):
    id: str
    competitions: list[_Competition]
    season: _Season | None = None
    league: WrittenLeague | None = None


def league_of(written: WrittenLeague | None, otherwise: League | None, what: str) -> League | None:
    if not (written and written.slug):
        return otherwise
    if written.slug not in LEAGUES:
        known = ", ".join(LEAGUES.values())
        raise InputError(f"{what} is from {written.name or written.slug}; ESPN is read only for {known}")
    return LEAGUES[written.slug]


def details_of(event: WrittenEvent, league: League | None) -> Details:
    league = league_of(event.league, league, f"game {event.id}")
    sides = {side.home_away: side for game in event.competitions[:1] for side in game.competitors}
    if len(sides) != 2:
        raise InputError(f"game {event.id} does not say who is at home and who is away")
    game, home, away = event.competitions[0], sides["home"], sides["away"]
    status = called_off(game.status.type.name) or STATES.get(game.status.type.state, "scheduled")
    season_type = SEASON_TYPES.get((event.season or _Season()).type)
    details = Details(
        event.id, season_type=season_type, status=status, league=league, neutral=game.neutral_site
    )
    return listing(with_teams(details, home.team, away.team), game.date, (home.score, away.score))


def reading_of(event: WrittenEvent, details: Details) -> Reading | None:
    """The score and the clock, of a game that is on or over and has them."""
    game, is_final = event.competitions[0], details.status == "final"
    scores = {f"{side.home_away}_score": side.score for side in game.competitors}
    with suppress(InputError):
        period = shaped(game.status.period, Period)
        # A finished game's clock may have been reset.
        clock = 0.0 if is_final else clock_in(period, str(game.status.display_clock), details.rules)
        play = shaped({"play_id": moment_id(period, clock), "period": period, "clock": clock} | scores, Play)
        # Where nobody keeps the clock it stands at 0:00, which must not end the game.
        has_clock = clock or is_final or game.status.type.name in _BREAKS
        if has_clock and None not in scores.values() and details.status in ("live", "final"):
            return Reading(play, status="final" if is_final else None)
    return None

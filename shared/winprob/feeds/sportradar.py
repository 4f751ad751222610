"""Sportradar's daily schedule, play-by-play and push messages."""

import re
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds import nba
from winprob.feeds.documents import OnError, shaped
from winprob.feeds.listings import called_off, each_entry, has_an_nba_team, listing, stated
from winprob.game import rules
from winprob.game.details import Details, GameId, Status
from winprob.game.plays import MAX_PLAYS, MAX_TEXT, Kind, Name, Play, Score, Side
from winprob.game.teams import tricode

STATUSES: dict[str, Status] = {
    "inprogress": "live",
    "halftime": "live",
    "complete": "final",
    "closed": "final",
}
KINDS: dict[str, Kind] = {
    "opentip": "jump_ball",
    "jumpball": "jump_ball",
    "openinbound": "period_start",
    "rebound": "rebound",
    "deadball": "rebound",
    "turnover": "turnover",
    "flagrantone": "foul",
    "flagranttwo": "foul",
    "defensivethreeseconds": "foul",
    "endperiod": "period_end",
}
VALUES = {"freethrow": 1, "twopoint": 2, "threepoint": 3}

_NUMBERS = 4096  # Events that share a sequence go by their number.


class _Team(Struct, gc=False):
    id: str = ""
    name: str = ""
    alias: str = ""
    reference: str = ""
    points: Score | None = None


class _Player(Struct, gc=False):
    full_name: str = ""


class _Statistic(Struct, gc=False):
    type: str = ""
    free_throw_type: str = ""
    player: _Player | None = None


class _Qualifier(Struct, gc=False):
    qualifier: str = ""


class _Period(Struct, gc=False):
    sequence: int  # Its `number` starts again at 1 in overtime.
    events: list[Any] = []


class _Event(Struct, gc=False):
    id: Name
    event_type: str = ""
    sequence: float | None = None
    number: int = 0
    clock: str = ""
    clock_decimal: str = ""
    description: str = ""
    attempt: str = ""
    updated: str | None = None
    deleted: str | None = None
    wall_clock: str | None = None
    home_points: Score | None = None
    away_points: Score | None = None
    attribution: _Team | None = None
    possession: _Team | None = None
    period: _Period | None = None
    qualifiers: list[_Qualifier] = []
    statistics: list[_Statistic] = []


class _Game(Struct):
    id: GameId
    home: _Team
    away: _Team
    status: str = ""
    scheduled: str | None = None
    reference: str = ""
    periods: list[_Period] = []
    deleted_events: list[_Event] = []


class _Schedule(Struct):
    games: list[Any]


class _Payload(Struct):
    game: _Game
    event: _Event


class _Metadata(Struct):
    league: str = rules.LEAGUE
    operation: str = "update"


class _Push(Struct):
    payload: _Payload
    metadata: _Metadata | None = None


class Update(NamedTuple):
    """What a play-by-play document or a push message says of one game."""

    uuid: str  # Sportradar's id. That of the details is the NBA's, where it is known.
    details: Details
    plays: list[Play]
    deleted: list[str]
    deleted_at: float | None


def read_schedule(document: Any, on_error: OnError) -> dict[str, Details]:
    """By Sportradar's id."""
    games = stated(document, _Schedule).games
    return dict(each_entry(games, _Game, lambda game: (game.id, _details(game)), on_error))


def read_play_by_play(document: Any) -> Update:
    """A play keeps its stated score only where the plays' points do not add up to it.

    So it equals the same play from the stream, and a pushed correction changes every later score.
    """
    game = stated(document, _Game)
    details = _details(game)
    if sum(len(period.events) for period in game.periods) > MAX_PLAYS:
        raise InputError(f"game {game.id} has more than the {MAX_PLAYS:,} plays that a game may have")
    scored: list[tuple[Play, tuple[int | None, int | None]]] = []
    for period in game.periods:
        for number, entry in enumerate(period.events, 1):
            try:
                event = stated(entry, _Event)
                scored.append((_play(event, period, game), (event.home_points, event.away_points)))
            except InputError as error:
                raise InputError(
                    f"game {game.id}, period {period.sequence}, event {number}: {error}"
                ) from None
    plays, home, away = [], 0, 0
    for play, score in scored:
        home, away = home + points_for("home", play), away + points_for("away", play)
        plays.append(
            play if score == (home, away) else replace(play, home_score=score[0], away_score=score[1])
        )
    newest = max((play.revision or 0 for play in plays), default=0) or None
    return Update(game.id, details, plays, [event.id for event in game.deleted_events], newest)


def read_push(document: Any) -> Update | None:
    """None for a heartbeat. The play carries the game's score when it was sent, which may be later."""
    if isinstance(document, dict) and "heartbeat" in document:
        return None
    message = stated(document, _Push)
    game, event, metadata = message.payload.game, message.payload.event, message.metadata or _Metadata()
    if metadata.league.lower() != rules.LEAGUE:
        raise InputError(f"game {game.id} is from the {metadata.league}, and only NBA games can be scored")
    details = _details(game)
    if event.deleted or metadata.operation == "delete":
        return Update(game.id, details, [], [event.id], nba.timestamp(event.deleted))
    if event.period is None:
        raise InputError(f"event {event.id} has no period")
    play = replace(_play(event, event.period, game), home_score=game.home.points, away_score=game.away.points)
    return Update(game.id, details, [play], [], None)


def points_for(side: Side, play: Play) -> int:
    return play.points if play.team == side else 0


def _details(game: _Game) -> Details:
    # The vendor's simulations have a reference like 4444444444.
    real = re.fullmatch(r"[0-9]{10}", game.reference) and len(set(game.reference)) > 1
    game_id = game.reference if real else game.id
    home, away = (
        tricode(team.reference) or tricode(team.name) or team.alias or team.name
        for team in (game.home, game.away)
    )
    status = called_off(game.status) or STATUSES.get(game.status, "scheduled")
    details = listing(game_id, home, away, game.scheduled, nba.season_type(game_id), status)
    if not has_an_nba_team(details):
        raise InputError(f"{away} at {home} is not an NBA game, and only those can be scored")
    return details


def _play(event: _Event, period: _Period, game: _Game) -> Play:
    sides: dict[str, Side] = {game.home.id: "home", game.away.id: "away"}
    actor, holder = (sides.get(team.id) if team else None for team in (event.attribution, event.possession))
    name, statistics = event.event_type.lower(), {statistic.type: statistic for statistic in event.statistics}
    kind = KINDS.get(name, "foul" if "foul" in name else "other")
    named = (s.player for s in event.statistics if s.type not in ("steal", "block", "assist", "fouldrawn"))
    play: dict[str, Any] = {
        "play_id": event.id,
        "period": period.sequence,
        "clock": nba.clock_seconds(event.clock_decimal or event.clock),
        "kind": kind,
        "team": holder if kind == "jump_ball" else actor,
        "player": next((player.full_name[:100] or None for player in named if player), None),
        "text": event.description[:MAX_TEXT],
        "time": nba.timestamp(event.wall_clock),
        "revision": nba.timestamp(event.updated),
    }
    if event.sequence is not None:
        play["sequence"] = event.sequence + event.number % _NUMBERS / _NUMBERS
    if value := VALUES.get(name.removesuffix("made").removesuffix("miss")):
        play["kind"] = "free_throw" if value == 1 else "shot"
        play["value"], play["points"] = value, value if name.endswith("made") else 0
    # The description begins with a name, and a name can hold any word.
    if value == 1:
        reason = statistics.get("freethrow", _Statistic()).free_throw_type
        play["foul"] = nba.named_foul(reason or re.split(" makes | misses ", event.description)[-1][:100])
        play["attempt"], play["attempts"] = nba.attempt_of(event.attempt)
    elif kind == "foul":
        detail = re.search(r" foul \((?![^)]*draws)([^)]{1,40})\)", event.description)
        words = f"{name.replace('three', '3')} {detail[1] if detail else ''}"
        play["foul"] = nba.named_foul(words) or "personal"
        play["attempts"] = nba.awarded(" ".join(word.qualifier for word in event.qualifiers))
    elif kind == "turnover":
        play["stolen"] = "steal" in statistics
    elif kind == "period_start":
        play["ball"] = holder
    return shaped(play, Play)

"""Sportradar's daily schedule, play-by-play and push messages."""

import re
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.documents import OnError, each_entry, refuse, stated
from winprob.feeds.listings import called_off, check_teams, listing
from winprob.feeds.nba import conventions as nba
from winprob.feeds.play_rows import FeedRow, clock_in, plays_of, side_of, typed_rows
from winprob.feeds.players import player_of
from winprob.feeds.sportradar import LEAGUES
from winprob.game.details import Details, GameId, Status
from winprob.game.leagues import rules_of
from winprob.game.plays import MAX_LINEUP, MAX_TEXT, Kind, Name, Play, Player, Score, Side
from winprob.game.rules import League, Rules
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
    "lineupchange": "substitution",
}
# The statistics that go to someone other than who acted, and the field of `Play` for each.
ROLES = {"assist": "assisted_by", "block": "blocked_by", "steal": "stolen_by", "fouldrawn": "fouled"}
VALUES = {"freethrow": 1, "twopoint": 2, "threepoint": 3, "heave": 3}  # A heave is always a miss.

_NUMBERS = 4096  # Events that share a sequence go by their number.


class _Team(Struct, gc=False):
    id: str = ""
    market: str = ""
    name: str = ""
    alias: str = ""
    reference: str = ""
    points: Score | None = None

    def listed_in(self, league: League) -> str | None:
        """Its code. A name alone would make the Suns of South East Melbourne's Phoenix."""
        return tricode(self.reference, league) or tricode(self.market + self.name, league)


class _Player(Struct, gc=False):
    full_name: str = ""
    id: str | None = None
    reference: int | str | None = None  # The league's id.

    def read(self) -> Player | None:
        return player_of(self.full_name, self.reference or self.id)


class _Lineup(Struct, gc=False):
    players: tuple[_Player, ...] = ()


class _Statistic(Struct, gc=False):
    type: str = ""
    free_throw_type: str = ""
    player: _Player | None = None


class _Qualifier(Struct, gc=False):
    qualifier: str = ""


class _Period(Struct, gc=False):
    sequence: int  # Its `number` starts again at 1 in overtime.


class _Played(Struct):
    sequence: Any = None
    events: list[Any] = []


class _Event(FeedRow):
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
    qualifiers: tuple[_Qualifier, ...] = ()
    statistics: tuple[_Statistic, ...] = ()
    on_court: Any = None  # Every event has it, but only a change needs it read.


class _Game(Struct):
    id: GameId
    home: _Team
    away: _Team
    status: str = ""
    scheduled: str | None = None
    reference: str = ""
    neutral_site: bool | None = None
    home_points: Any = None  # A schedule has them here, and a play-by-play under each team.
    away_points: Any = None
    periods: list[_Played] = []
    deleted_events: list[Any] = []


class _Schedule(Struct):
    games: list[Any]


class _Marks(Struct):
    games: list[Any] = []
    deleted_games: list[Any] = []
    payload: dict[str, Any] = {}


class _Payload(Struct):
    game: _Game
    event: dict[str, Any]


class _Metadata(Struct):
    league: str = ""
    operation: str = "update"


class _Push(Struct):
    payload: _Payload
    metadata: _Metadata | None = None


class Update(NamedTuple):
    """What a play-by-play document or a push message says of one game."""

    uuid: str  # Sportradar's id. That of the details is the league's, where it is known.
    details: Details
    plays: list[Play]
    deleted: list[str]
    deleted_at: float | None


def read_schedule(document: Any, on_error: OnError) -> dict[str, Details]:
    """By Sportradar's id, without the deleted games."""
    games, deleted = stated(document, _Schedule).games, deleted_games(document)

    def listed(entry: object) -> tuple[str, Details] | None:
        if _id_of(entry) in deleted:
            return None
        game = stated(entry, _Game)
        return game.id, _details(game)

    return dict(filter(None, each_entry(games, object, listed, "the schedule", on_error)))


def deleted_games(document: Any) -> set[str]:
    """The ids that a schedule, a play-by-play or a push message marks as duplicates or mistakes."""
    marks = stated(document, _Marks)
    games = [document, *marks.games, marks.payload.get("game")]
    marked = (game for game in games if isinstance(game, dict) and game.get("deleted") is True)
    return set(map(_id_of, [*marked, *marks.deleted_games])) - {""}


def _id_of(game: object) -> str:
    uuid = game.get("id") if isinstance(game, dict) else game
    return uuid if isinstance(uuid, str) else ""


def read_play_by_play(document: Any, on_error: OnError = refuse) -> Update:
    """A play keeps its stated score only where the plays' points do not add up to it.

    So it equals the same play from the stream, and a pushed correction changes every later score.
    """
    game = stated(document, _Game)
    details = _details(game)
    entries = [
        entry | {"period": {"sequence": period.sequence}} if isinstance(entry, dict) else entry
        for period in game.periods
        for entry in period.events
    ]
    plays, home, away = [], 0, 0
    for play in _plays(entries, game, details.rules, on_error):
        home, away = home + points_for("home", play), away + points_for("away", play)
        adds_up = (play.home_score, play.away_score) == (home, away)
        plays.append(replace(play, home_score=None, away_score=None) if adds_up else play)
    whole = f"the deleted events of game {game.id}"
    deleted = list(each_entry(game.deleted_events, _Event, lambda event: event.id, whole, on_error))
    newest = max((play.revision or 0 for play in plays), default=0) or None
    return Update(game.id, details, plays, deleted, newest)


def read_push(document: Any) -> Update | None:
    """None for a heartbeat. The play carries the game's score when it was sent, which may be later."""
    if isinstance(document, dict) and "heartbeat" in document:
        return None
    message = stated(document, _Push)
    game, event, metadata = message.payload.game, message.payload.event, message.metadata or _Metadata()
    if metadata.league and metadata.league.lower() not in LEAGUES:
        raise _other_league(game, f"the {metadata.league}")
    details = _details(game)
    if event.get("deleted") or metadata.operation == "delete":
        deletion = stated(event, _Event)
        return Update(game.id, details, [], [deletion.id], nba.timestamp(deletion.deleted))
    score = {"home_points": game.home.points, "away_points": game.away.points}
    return Update(game.id, details, _plays([event | score], game, details.rules, refuse), [], None)


def points_for(side: Side, play: Play) -> int:
    return play.points if play.team == side else 0


def _details(game: _Game) -> Details:
    # The vendor's simulations have a reference like 4444444444.
    real = re.fullmatch(r"[0-9]{10}", game.reference) and len(set(game.reference)) > 1
    game_id, teams = game.reference if real else game.id, (game.home, game.away)
    season_type = nba.season_type(game_id)
    listing_them = (league for league in LEAGUES.values() if any(team.listed_in(league) for team in teams))
    league = nba.league_of(game_id) or next(listing_them, None)
    if league is None and all(team.market for team in teams):  # Or Memphis Tigers would be the Grizzlies.
        raise _other_league(game, f"{game.home.market} {game.home.name}'s league")
    home, away = (team.listed_in(rules_of(league).league) or team.alias or team.name for team in teams)
    status = called_off(game.status) or STATUSES.get(game.status.strip().lower(), "scheduled")
    details = Details(
        game_id, home, away, season_type=season_type, status=status, league=league, neutral=game.neutral_site
    )
    score = game.home.points or game.home_points, game.away.points or game.away_points
    return check_teams(listing(details, game.scheduled, score))


def _other_league(game: _Game, league: str) -> InputError:
    known = ", ".join(LEAGUES.values())
    return InputError(f"game {game.id} is from {league[:80]}; Sportradar is read only for {known}")


def _plays(entries: list[Any], game: _Game, rules: Rules, on_error: OnError) -> list[Play]:
    sides: dict[str, Side] = {game.home.id: "home", game.away.id: "away"}
    events = typed_rows(entries, _Event)
    return plays_of(events, lambda event: _translate(event, sides, rules), f"game {game.id}, event", on_error)


def _translate(event: _Event, sides: dict[str, Side], rules: Rules) -> dict[str, Any]:
    if event.period is None:
        raise InputError("it has no period")
    name, statistics = event.event_type.lower(), {statistic.type: statistic for statistic in event.statistics}
    kind = KINDS.get(name, "foul" if "foul" in name else "timeout" if name.endswith("timeout") else "other")
    if value := VALUES.get(name.removesuffix("made").removesuffix("miss")):
        kind = "free_throw" if value == 1 else "shot"
    team = event.possession if kind == "jump_ball" else event.attribution
    play: dict[str, Any] = {
        "period": event.period.sequence,
        "clock": clock_in(event.period.sequence, event.clock_decimal or event.clock, rules),
        "kind": kind,
        "team": side_of(team and team.id, sides, kind),
        "home_score": event.home_points,
        "away_score": event.away_points,
        "text": event.description[:MAX_TEXT],
        "time": nba.timestamp(event.wall_clock),
        "revision": nba.timestamp(event.updated),
        "sequence": None if event.sequence is None else event.sequence + event.number % _NUMBERS / _NUMBERS,
    }
    for statistic in reversed(event.statistics):  # So that the first one stands.
        if player := statistic.player and statistic.player.read():
            if role := ROLES.get(statistic.type):
                play[role] = player
            else:
                play["player"], play["player_id"] = player.name, player.id
    if value:
        play["value"], play["points"] = value, value if name.endswith("made") else 0
    # The description begins with a name, and a name can hold any word.
    if value == 1:
        reason = statistics.get("freethrow", _Statistic()).free_throw_type
        words = reason or re.split(" makes | misses ", event.description)[-1][:100]
        play |= nba.free_throw(words, event.attempt)
    elif kind == "foul":
        detail = re.search(r" foul \((?![^)]*draws)([^)]{1,40})\)", event.description)
        words = f"{name.replace('three', '3')} {detail[1] if detail else ''}"
        play["foul"] = nba.named_foul(words) or "personal"
        play["attempts"] = nba.awarded(" ".join(word.qualifier for word in event.qualifiers))
    elif kind == "turnover":
        play["stolen"] = "steal" in statistics
    elif kind == "period_start" and event.possession:
        play["ball"] = sides.get(event.possession.id)
    elif kind == "timeout":
        play["challenge"] = "challenge" in name
    elif kind == "substitution":
        play["lineup"] = _lineup(event.on_court, play["team"])
    return play


def _lineup(on_court: Any, side: Side | None) -> tuple[Player, ...]:
    """The side's players after a change. A line-up that cannot be right must not cost the play."""
    try:
        listed = stated(on_court[side], _Lineup).players
    except (InputError, LookupError, TypeError):
        return ()
    return tuple(filter(None, map(_Player.read, listed))) if len(listed) <= MAX_LINEUP else ()

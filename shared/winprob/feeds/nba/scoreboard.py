"""The NBA's scoreboard: the day's games, and whether each has begun."""

from typing import Any

from msgspec import DecodeError, Struct, field, json, to_builtins

from winprob.errors import InputError
from winprob.feeds.documents import OnError, each_entry, stated
from winprob.feeds.listings import called_off, has_a_league_team, listing
from winprob.feeds.nba import conventions as nba
from winprob.game.details import Details, Status
from winprob.game.leagues import rules_of
from winprob.game.rules import League
from winprob.game.teams import tricode

STATUSES: dict[int, Status] = {1: "scheduled", 2: "live", 3: "final"}


class Team(Struct, rename="camel"):
    team_id: int = 0
    team_tricode: str | None = None
    score: Any = None

    def code(self, league: League) -> str:
        return tricode(self.team_id, league) or self.team_tricode or "TBD"


class _Game(Struct, rename="camel"):
    game_id: str
    home_team: Team
    away_team: Team
    game_status: int = 1
    game_status_text: str = ""
    tip_off: str | None = field(name="gameTimeUTC", default=None)


class _Scoreboard(Struct):
    games: list[Any]


class _Document(Struct):
    scoreboard: _Scoreboard


class _SeasonGame(_Game, rename="camel"):
    tip_off: str | None = field(name="gameDateTimeUTC", default=None)


class _GameDate(Struct):
    games: list[_SeasonGame] = []


class _GameDates(Struct, rename="camel"):
    game_dates: list[_GameDate]


class _Season(Struct, rename="camel"):
    league_schedule: _GameDates


def read_scoreboard(document: Any, on_error: OnError) -> list[Details]:
    games = stated(document, _Document).scoreboard.games
    return list(filter(None, each_entry(games, _Game, _details, "the schedule", on_error)))


def read_season(body: bytes, on_error: OnError) -> list[Details]:
    """The league's schedule for the season. It is too large to be decoded whole."""
    try:
        dates = json.decode(body, type=_Season, strict=False).league_schedule.game_dates
    except (DecodeError, RecursionError) as error:
        raise InputError(f"this is not the NBA's schedule: {error}") from None
    games = (to_builtins(game) for date in dates for game in date.games)
    return list(filter(None, each_entry(games, _SeasonGame, _details, "the season's schedule", on_error)))


def _details(game: _Game) -> Details | None:
    league = rules_of(stated_league := nba.league_of(game.game_id)).league
    teams = game.home_team.code(league), game.away_team.code(league)
    if not has_a_league_team(Details(game.game_id, *teams, league=league)):
        return None
    status = called_off(game.game_status_text) or STATUSES.get(game.game_status, "scheduled")
    details = Details(
        game.game_id, *teams, season_type=nba.season_type(game.game_id), status=status, league=stated_league
    )
    return listing(details, game.tip_off, (game.home_team.score, game.away_team.score))

"""The NBA's scoreboard: the day's games, and whether each has begun."""

from typing import Any

from msgspec import Struct, field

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


def read_scoreboard(document: Any, on_error: OnError) -> list[Details]:
    games = stated(document, _Document).scoreboard.games
    return list(filter(None, each_entry(games, _Game, _details, "the schedule", on_error)))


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

"""The NBA's liveData play-by-play and box score."""

import datetime
from typing import Any

from msgspec import Struct

from winprob.feeds import nba
from winprob.feeds.documents import shaped, translate_all, with_known
from winprob.game.details import Details, Game
from winprob.game.plays import MAX_TEXT, Kind, Side
from winprob.game.teams import tricode

KINDS: dict[str, Kind] = {
    "2pt": "shot",
    "3pt": "shot",
    "heave": "shot",
    "freethrow": "free_throw",
    "rebound": "rebound",
    "turnover": "turnover",
    "steal": "steal",
    "foul": "foul",
    "jumpball": "jump_ball",
    "periodstart": "period_start",
    "periodend": "period_end",
    "gameend": "game_end",
}
VALUES = {"2pt": 2, "3pt": 3, "heave": 3, "freethrow": 1}


class _Action(Struct, rename="camel", gc=False):
    action_number: int
    period: int
    clock: str
    action_type: str | None = None
    order_number: int | None = None
    sub_type: str | None = None
    descriptor: str | None = None
    qualifiers: list[str | None] | None = None
    team_id: int | None = None
    team_tricode: str | None = None
    possession: int | None = None
    score_home: int | str | None = None
    score_away: int | str | None = None
    shot_result: str | None = None
    player_name_i: str | None = None
    description: str | None = None
    time_actual: str | None = None
    edited: str | None = None


class _PlayByPlay(Struct, rename="camel"):
    game_id: str
    actions: list[_Action]


class _Document(Struct):
    game: _PlayByPlay


class _Team(Struct, rename="camel"):
    team_id: int
    team_tricode: str


class _BoxScore(Struct, rename="camel"):
    game_id: str
    home_team: _Team
    away_team: _Team
    game_code: str = ""


def read_play_by_play(document: dict[str, Any], details: Details | None = None) -> Game:
    """The game so far. The document does not say who is at home: `details` or the first basket does."""
    game = shaped(document, _Document).game
    season_type = nba.season_type(game.game_id)
    actions = game.actions
    if all(action.order_number is not None for action in actions):
        actions.sort(key=lambda action: (action.period, action.order_number))
    sides = _sides(actions, details)
    plays = translate_all(
        actions,
        lambda action: _translate(action, sides),
        lambda action: f"game {game.game_id}, action {action.action_number}",
    )
    codes = {
        sides[action.team_id]: tricode(action.team_id) or action.team_tricode
        for action in {action.team_id: action for action in actions}.values()
        if action.team_id in sides
    }
    tip_off = plays[0].time if plays and (plays[0].period, plays[0].kind) == (1, "period_start") else None
    read = Details(
        game.game_id,
        codes.get("home"),
        codes.get("away"),
        date=nba.league_date(tip_off) if tip_off else None,
        tip_off=tip_off,
        season_type=season_type,
    )
    return Game(with_known(read, details), plays)


def read_box_score(document: dict[str, Any]) -> Details:
    """The teams and the date. The score is left alone."""
    game = shaped(document.get("game"), _BoxScore)
    try:
        date = datetime.date.fromisoformat(game.game_code[:8])
    except ValueError:
        date = None
    home, away = (tricode(team.team_id) or team.team_tricode for team in (game.home_team, game.away_team))
    return with_known(
        Details(game.game_id, home, away, date, season_type=nba.season_type(game.game_id)), None
    )


def _sides(actions: list[_Action], details: Details | None) -> dict[int | None, Side]:
    """Each team id's side: by the score that its baskets raise, or before any basket by `details`."""
    codes = {action.team_id: action.team_tricode for action in actions if action.team_id}
    votes = dict.fromkeys(codes, 0)
    home_before = away_before = 0
    for action in actions:
        stated = str(action.score_home), str(action.score_away)
        if all(score.isdecimal() and len(score) < 4 for score in stated):
            home, away = map(int, stated)
            if action.team_id and action.shot_result == "Made":
                votes[action.team_id] += (home > home_before) - (away > away_before)
            home_before, away_before = home, away
    if not any(votes.values()) and details:
        for name, vote in ((details.home, 1), (details.away, -1)):
            for team_id, code in codes.items() if name else ():
                votes[team_id] += vote if (tricode(team_id) or code) == (tricode(name) or name) else -vote
    if not any(votes.values()):
        return {}
    surest = max(votes, key=lambda team_id: abs(votes[team_id]))
    return {team_id: "home" if (team_id == surest) == (votes[surest] > 0) else "away" for team_id in votes}


def _translate(action: _Action, sides: dict[int | None, Side]) -> dict[str, Any]:
    action_type, sub_type = (action.action_type or "").lower(), action.sub_type or ""
    kind = KINDS.get(action_type) or KINDS.get(action_type + sub_type.lower(), "other")
    play: dict[str, Any] = {
        "play_id": str(action.action_number),
        "period": action.period,
        "clock": nba.clock_seconds(action.clock),
        "kind": kind,
        "team": sides.get(action.team_id),
        "home_score": nba.stated_score(action.score_home),
        "away_score": nba.stated_score(action.score_away),
        "player": (action.player_name_i or "")[:100] or None,
        "text": (action.description or "")[:MAX_TEXT],
        "time": nba.timestamp(action.time_actual),
        "revision": nba.timestamp(action.edited),
    }
    if value := VALUES.get(action_type):
        play["value"] = value
        play["points"] = value if (action.shot_result or "").lower() == "made" else 0
    if kind == "free_throw":
        play["foul"] = nba.named_foul(action.descriptor or "")
        play["attempt"], play["attempts"] = nba.attempt_of(sub_type)
    elif kind == "foul":
        play["foul"] = nba.named_foul(f"{action.descriptor or ''} {sub_type}") or "personal"
        play["attempts"] = nba.awarded(str(action.qualifiers))
    elif kind == "period_start":
        play["ball"] = sides.get(action.possession)
    return play

"""stats.nba.com's PlayByPlayV3, which looks like liveData but has V2's events."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from winprob.feeds import nba
from winprob.feeds.documents import shaped, translate_all, with_known
from winprob.game.details import Details, Game
from winprob.game.plays import MAX_TEXT, Kind, Side
from winprob.game.teams import tricode

KINDS: dict[str, Kind] = {
    "made shot": "shot",
    "missed shot": "shot",
    "heave": "shot",
    "free throw": "free_throw",
    "rebound": "rebound",
    "turnover": "turnover",
    "foul": "foul",
    "jump ball": "jump_ball",
}
PERIOD_KINDS: dict[str, Kind] = {"start": "period_start", "end": "period_end"}
SIDES: dict[str | None, Side] = {"h": "home", "v": "away"}


class _Action(Struct, rename="camel", gc=False):
    action_id: int
    period: int
    clock: str
    action_type: str
    sub_type: str | None = None
    location: str | None = None
    team_tricode: str | None = None
    player_name: str | None = None
    player_name_i: str | None = None
    score_home: int | str | None = None
    score_away: int | str | None = None
    shot_value: int | None = None
    description: str | None = None


class _PlayByPlay(Struct, rename="camel"):
    game_id: str
    actions: list[_Action]


class _Document(Struct):
    game: _PlayByPlay


def read_play_by_play(document: dict[str, Any], details: Details | None = None) -> Game:
    game = shaped(document, _Document).game
    season_type = nba.season_type(game.game_id)
    # A tip's receiver is only a surname in the text, so the game's rows serve as the rosters.
    rosters: dict[str | None, set[Side]] = defaultdict(set)
    codes: dict[Side, str] = {}
    for action in game.actions:
        if (side := SIDES.get(action.location)) and action.team_tricode:
            codes.setdefault(side, tricode(action.team_tricode) or action.team_tricode)
            for name in (action.player_name, action.player_name_i):
                rosters[name].add(side)
    plays = translate_all(
        game.actions,
        lambda action: _translate(action, rosters),
        lambda action: f"game {game.game_id}, action {action.action_id}",
    )
    read = Details(game.game_id, codes.get("home"), codes.get("away"), season_type=season_type)
    return Game(with_known(read, details), plays)


def _translate(action: _Action, rosters: dict[str | None, set[Side]]) -> dict[str, Any]:
    action_type, sub_type = action.action_type.strip().lower(), action.sub_type or ""
    text = action.description or ""
    kind = KINDS.get(action_type, "other")
    if action_type == "period":
        kind = PERIOD_KINDS.get(sub_type.lower(), "other")
    elif not action_type and " STEAL (" in text:
        kind = "steal"
    play: dict[str, Any] = {
        "play_id": str(action.action_id),
        "period": action.period,
        "clock": nba.clock_seconds(action.clock),
        "kind": kind,
        "team": SIDES.get(action.location),
        "home_score": nba.stated_score(action.score_home),
        "away_score": nba.stated_score(action.score_away),
        "player": (action.player_name_i or "")[:100] or None,
        "text": text[:MAX_TEXT],
    }
    if kind == "shot":
        play["value"] = action.shot_value or 2 + ("3PT" in text)
        play["points"] = play["value"] if action_type == "made shot" else 0
    elif kind == "free_throw":
        play["value"], play["points"] = 1, int(not text.startswith("MISS "))
        play["foul"] = nba.named_foul(sub_type)
        play["attempt"], play["attempts"] = nba.attempt_of(sub_type)
    elif kind == "foul":
        play["foul"] = nba.named_foul(sub_type) or "personal"
    elif kind == "jump_ball":
        receiver = text.partition("Tip to")[2].strip()
        sides = rosters.get(receiver, ()) if receiver else ()
        play["team"], play["player"] = next(iter(sides)) if len(sides) == 1 else None, None
    return play

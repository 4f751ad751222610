"""stats.nba.com's PlayByPlayV3, which looks like liveData but has V2's events."""

from collections import defaultdict
from typing import Any

from msgspec import field

from winprob.feeds import nba
from winprob.feeds.documents import refuse, with_known
from winprob.feeds.nba_actions import Action, id_and_actions
from winprob.feeds.play_rows import plays_of, side_of, typed_rows
from winprob.game.details import Details, Game
from winprob.game.plays import Kind, Side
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
SIDES: dict[str, Side] = {"h": "home", "v": "away"}


class _Action(Action):
    id: int = field(name="actionId")
    location: str = ""
    player_name: str = ""
    shot_value: int | None = None


def read_play_by_play(document: object, details: Details | None = None) -> Game:
    game_id, entries = id_and_actions(document)
    season_type = nba.season_type(game_id)
    rows = typed_rows(entries, _Action)
    # A tip's receiver is only a surname in the text, so the game's rows serve as the rosters.
    rosters: dict[str, set[Side]] = defaultdict(set)
    codes: dict[Side, str] = {}
    for action in rows:
        if isinstance(action, _Action) and (side := SIDES.get(action.location)) and action.team_tricode:
            codes.setdefault(side, tricode(action.team_tricode) or action.team_tricode)
            for name in (action.player_name, action.player_name_i):
                rosters[name].add(side)
    plays = plays_of(rows, lambda action: _translate(action, rosters), f"game {game_id}, action", refuse)
    read = Details(game_id, codes.get("home"), codes.get("away"), season_type=season_type)
    return Game(with_known(read, details), plays)


def _translate(action: _Action, rosters: dict[str, set[Side]]) -> dict[str, Any]:
    action_type, sub_type = action.action_type.strip().lower(), action.sub_type
    play = action.play()
    text = play["text"]
    kind = KINDS.get(action_type, "other")
    if action_type == "period":
        kind = PERIOD_KINDS.get(sub_type.lower(), "other")
    elif not action_type and " STEAL (" in text:
        kind = "steal"
    play["kind"], play["team"] = kind, side_of(action.location, SIDES, kind)
    if kind == "shot":
        play["value"] = action.shot_value or 2 + ("3PT" in text or action_type == "heave")
        play["points"] = play["value"] if action_type == "made shot" else 0
    elif kind == "free_throw":
        play |= nba.free_throw(sub_type, sub_type)
        play["points"] = int(not text.startswith("MISS "))
    elif kind == "foul":
        play["foul"] = nba.named_foul(sub_type) or "personal"
    elif kind == "jump_ball":
        receiver = text.partition("Tip to")[2].strip()
        sides = rosters.get(receiver, ()) if receiver else ()
        play["team"], play["player"] = next(iter(sides)) if len(sides) == 1 else None, None
    return play

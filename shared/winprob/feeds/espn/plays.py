"""One ESPN play, in any league and in the words of any year."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from winprob.feeds.nba import conventions as nba
from winprob.feeds.play_rows import side_of
from winprob.feeds.players import id_of, player_of
from winprob.game.plays import ENDS, MAX_NAME, MAX_TEXT, Kind, Side

# ESPN has hundreds of type ids, so a play goes by its type's words. The first match decides.
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r"timeout$|^challenge$", "timeout"),
    (r"^substitution", "substitution"),
    (r"^no (turnover|foul|shot)|challenge|review|ejection|^dead ?ball", "other"),
    (r"^(made|missed)?free ?throw", "free_throw"),
    (r"rebound", "rebound"),
    (r"turnover|traveling|offensive goaltending", "turnover"),
    (r"foul|technical|charge", "foul"),
    (r"^steal$", "steal"),
    (r"^block( shot)?$", "block"),
    (r"^jump ?ball$", "jump_ball"),
    (r"^end period", "period_end"),
    (r"^end game", "game_end"),
)
BARE_FOUL = "Foul on "  # A college's, which may have been on a shot, or by the side with the ball.
# College plays that share a type with others, by how their text begins.
_OPENINGS: dict[str, Kind] = {BARE_FOUL: "foul", "Start game": "period_start", "Jump Ball lost": "other"}
_OPENING = re.compile("|".join(_OPENINGS))
_PLAYER = re.compile(
    r"(?:.*? blocks (.+?) ?'s )|(?:\w+ )?Foul on (.+?)\.?$|(.+?) (?:makes|misses|made|missed"
    r"|(?:off|def)ensive (?:rebound|foul|charge)|bad pass|lost ball|out of bounds|traveling"
    r"|(?:shooting|personal|loose ball|technical|flagrant)(?: take)? foul)"
)
_COLLEGE_PLAYER = re.compile(r"(.+?) (?:(?:Off|Def)ensive Rebound|Turnover|Steal|Block)\.?$")
_HELPER = re.compile(r"\(([^()]+) (?:assists|steals)\)|Assisted by (.+?)\.?$")
_SUBBING = re.compile(r"(.+?) subbing (in|out)\b")


class Action(NamedTuple):
    """What a play says but for when, as both a document and a table have it."""

    type_text: str | None
    text: str | None
    is_scoring: bool
    is_shooting: bool
    score_value: int  # A college's miss has one too.
    points_attempted: int
    first_athlete: int | str | None  # Who acted.
    second_athlete: int | str | None


def states_the_score(kind: Kind, action: Action) -> bool:
    """A row that scored nothing often keeps the score from before a correction."""
    return action.is_scoring or kind in ENDS


@lru_cache(maxsize=1024)
def _typed(written: str) -> tuple[str, Kind]:
    words = " ".join(written.lower().split())
    return words, next((kind for pattern, kind in _KINDS if re.search(pattern, words)), "other")


def translate(action: Action, team: str | None, sides: Mapping[str, Side]) -> dict[str, Any]:
    """The fields of `Play` that say what happened. `sides` has each team's by its ESPN id."""
    words, kind = _typed((action.type_text or "")[:100])
    text = " ".join((action.text or "").split())[:MAX_TEXT]
    if opening := _OPENING.match(text):
        kind = _OPENINGS[opening[0]]
    elif kind != "free_throw" and (action.is_shooting or action.is_scoring):
        kind = "free_throw" if "free throw" in text.lower() else "shot"
    side = None if "tvtimeout" in words else side_of(team, sides, kind)
    play: dict[str, Any] = {"kind": kind, "team": side, "text": text}
    if kind == "shot":
        play["value"] = (
            action.score_value or action.points_attempted or (3 if "three point" in text.lower() else 2)
        )
        play["points"] = play["value"] if action.is_scoring else 0
    elif kind == "free_throw":
        # Where the text is only "made Free Throw.", older documents type every one as 1 of 1.
        play |= nba.free_throw(words, "" if text.endswith("Free Throw.") else f"{words} {text[-6:]}")
        play["points"] = int(action.is_scoring)
    elif kind == "foul":
        is_bare = opening or words == "personalfoul"
        play["foul"] = nba.named_foul(words) or (None if is_bare else "personal")
    elif kind == "turnover":
        play["stolen"] = "steals" in text
    elif kind == "timeout":
        play["challenge"] = words == "challenge"
    if kind != "jump_ball":  # Its athletes are the two who jumped.
        _add_players(play, action.first_athlete, action.second_athlete)
    return play


def _add_players(play: dict[str, Any], first: int | str | None, second: int | str | None) -> None:
    """The names are in the text."""
    kind, text = play["kind"], play["text"]
    if kind == "substitution":
        if subbing := _SUBBING.match(text):
            play["entering" if subbing[2] == "in" else "leaving"] = player_of(subbing[1], first)
            return
        entering, said, leaving = text.partition(" enters the game for ")
        play["entering"], play["leaving"] = player_of(said and entering, first), player_of(leaving, second)
        return
    # A college's team rebound or turnover is worded as a player's, but has no athlete.
    if named := (first and _COLLEGE_PLAYER.match(text)) or _PLAYER.match(text):
        play["player"] = named[named.lastindex or 0][:MAX_NAME]
    play["player_id"] = id_of(first)
    if kind == "shot" and " blocks " in text:
        play["blocked_by"] = player_of(text.partition(" blocks ")[0], second)
    elif kind in ("shot", "turnover") and (helper := _HELPER.search(text)):
        play["assisted_by" if kind == "shot" else "stolen_by"] = player_of(helper[1] or helper[2], second)

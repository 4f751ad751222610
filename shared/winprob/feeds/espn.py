"""ESPN's scoreboard and game summary, with its line and its own probabilities."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from winprob.errors import InputError
from winprob.feeds.contradictions import check_scores, check_winner
from winprob.feeds.documents import OnError, each_entry, refuse, stated
from winprob.feeds.lines import Line, line_of
from winprob.feeds.listings import called_off, check_teams, has_an_nba_team, listing
from winprob.feeds.nba import conventions as nba
from winprob.feeds.order import in_game_order
from winprob.feeds.play_rows import FeedRow, plays_of, side_of, typed_rows
from winprob.feeds.players import id_of, player_of
from winprob.game import rules
from winprob.game.clock import clock_seconds
from winprob.game.details import Details, SeasonType, Status
from winprob.game.plays import MAX_NAME, MAX_TEXT, NO_EFFECT, Kind, Name, Play, Side
from winprob.game.points import Point
from winprob.game.teams import tricode
from winprob.models.prior import moneyline_probability

FORECASTER = "espn"

SEASON_TYPES: dict[int, SeasonType] = {1: "preseason", 2: "regular", 3: "playoffs", 5: "play_in"}
STATES: dict[str, Status] = {"pre": "scheduled", "in": "live", "post": "final"}
# ESPN has hundreds of type ids, so a play goes by its type's words. The first match decides.
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r"timeout$|^challenge$", "timeout"),
    (r"^substitution", "substitution"),
    (r"^no (turnover|foul|shot)|challenge|review|ejection", "other"),
    (r"^free throw", "free_throw"),
    (r"rebound", "rebound"),
    (r"turnover|traveling|offensive goaltending", "turnover"),
    (r"foul|technical|charge", "foul"),
    (r"^jump ?ball$", "jump_ball"),
    (r"^end period", "period_end"),
    (r"^end game", "game_end"),
)
_HANDICAP = re.compile(r"(.{1,40}?) ([+-][0-9]{1,2}(?:\.[0-9]+)?)")
_PLAYER = re.compile(
    r"(?:.*? blocks (.+?) ?'s )|(.+?) (?:makes|misses|(?:off|def)ensive (?:rebound|foul|charge)|bad pass"
    r"|lost ball|out of bounds|traveling|(?:shooting|personal|loose ball|technical|flagrant)( take)? foul)"
)
_HELPER = re.compile(r"\(([^()]+) (?:assists|steals)\)")


class _League(Struct):
    slug: str = rules.LEAGUE
    name: str = ""


class _Season(Struct):
    type: int = 0


class _Named(Struct):
    id: str = ""
    abbreviation: str = "TBD"


class _Competitor(Struct, rename="camel"):
    home_away: Side
    team: _Named
    score: Any = None


class _StatusType(Struct):
    name: str = ""
    state: str = "pre"


class _Status(Struct):
    type: _StatusType


class _Competition(Struct):
    competitors: list[_Competitor]
    status: _Status
    date: str | None = None


class _Event(Struct):
    id: str
    competitions: list[_Competition]
    season: _Season | None = None
    league: _League | None = None


class _Scoreboard(Struct):
    events: list[Any]
    leagues: list[_League] = []


class _Type(Struct, gc=False):
    text: str = ""


class _Period(Struct, gc=False):
    number: int


class _Clock(Struct, rename="camel", gc=False):
    display_value: str


class _Athlete(Struct, gc=False):
    id: int | str | None = None


class _Participant(Struct, gc=False):
    athlete: _Athlete | None = None


class _Play(FeedRow, rename="camel"):
    id: Name
    period: _Period
    clock: _Clock
    type: _Type | None = None
    text: str | None = None
    team: _Named | None = None
    home_score: int | None = None
    away_score: int | None = None
    scoring_play: bool = False
    shooting_play: bool = False
    score_value: int = 0
    points_attempted: int = 0
    wallclock: str | None = None
    participants: tuple[_Participant, ...] = ()


class _Probability(Struct, rename="camel", gc=False):
    play_id: str = ""
    home_win_percentage: float | None = None


class _TeamOdds(Struct, rename="camel"):
    money_line: float | None = None
    favorite: bool | None = None


class _Pick(Struct, rename="camel"):
    details: str = ""  # The favourite and its handicap, as in "BOS -3.5".
    spread: float | None = None
    over_under: float | None = None
    home_team_odds: _TeamOdds | None = None
    away_team_odds: _TeamOdds | None = None


class _Summary(Struct):
    header: Any
    plays: list[Any] | None = None
    winprobability: Any = None
    pickcenter: Any = None


class Summary(NamedTuple):
    details: Details
    line: Line
    plays: list[Play]
    points: list[Point]  # ESPN's own probabilities, in the order of the plays.


def read_scoreboard(document: Any, on_error: OnError) -> list[Details]:
    scoreboard = stated(document, _Scoreboard)
    for league in scoreboard.leagues:
        _check_league(league, "the scoreboard")
    games = each_entry(scoreboard.events, _Event, _details, "the schedule", on_error)
    return [details for details in games if has_an_nba_team(details.home, details.away)]


def read_summary(document: Any, on_error: OnError = refuse) -> Summary:
    summary = stated(document, _Summary)
    event = stated(summary.header, _Event)
    details = check_teams(_details(event))
    plays = in_game_order(
        _plays(summary.plays or [], event, on_error), details.rules, may_go_on=details.status != "final"
    )
    check_scores(event.id, plays)
    if plays and details.final_score:
        check_winner(event.id, plays, *details.final_score, details.rules)
    # The probabilities are not in game order, and can run ahead of the plays.
    whole = f"ESPN's probabilities for game {event.id}"
    p_home = dict(each_entry(_entries(summary.winprobability), _Probability, astuple, whole, on_error))
    points = [
        Point(play.play_id, p, play.period, play.clock, play.time, play.sequence)
        for play in plays
        if (p := p_home.get(play.play_id)) is not None and 0 <= p <= 1
    ]
    return Summary(details, _line(_entries(summary.pickcenter), details), plays, points)


def _entries(extra: Any) -> list[Any]:
    return extra if isinstance(extra, list) else []


def _check_league(league: _League, what: str) -> None:
    if league.slug != rules.LEAGUE:
        raise InputError(f"{what} is from {league.name or league.slug}, and only NBA games can be scored")


def _details(event: _Event) -> Details:
    _check_league(event.league or _League(), f"game {event.id}")
    teams = {
        side.home_away: side.team.abbreviation for game in event.competitions[:1] for side in game.competitors
    }
    if len(teams) != 2:
        raise InputError(f"game {event.id} does not say who is at home and who is away")
    game = event.competitions[0]
    home, away = (tricode(code) or code for code in (teams["home"], teams["away"]))
    status = called_off(game.status.type.name) or STATES.get(game.status.type.state, "scheduled")
    scores = {side.home_away: side.score for side in game.competitors}
    season_type = SEASON_TYPES.get((event.season or _Season()).type)
    return listing(event.id, home, away, game.date, season_type, status, (scores["home"], scores["away"]))


def _line(picks: list[Any], game: Details) -> Line:
    """The first book's that has one. A line that cannot be read must not cost the plays."""
    for entry in picks:
        with suppress(InputError):
            pick, p_home = stated(entry, _Pick), None
            home, away = (odds and odds.money_line for odds in (pick.home_team_odds, pick.away_team_odds))
            with suppress(InputError):
                p_home = moneyline_probability(home or 0, away or 0)
            if (line := line_of(_home_spread(pick, game), p_home, pick.over_under))[:2] != (None, None):
                return line
    return Line()


def _home_spread(pick: _Pick, game: Details) -> float | None:
    """A `spread` can be the favourite's handicap, so its sign counts for less than words that name a side."""
    votes = []  # For the sign of the home side's handicap.
    spread = pick.spread
    if written := _HANDICAP.fullmatch(pick.details.strip()):
        side = {game.home: 1, game.away: -1}.get(tricode(written[1]) or written[1], 0)
        votes.append(side * math.copysign(1, float(written[2])))
        spread = float(written[2]) if spread is None and side else spread
    home, away = (bool(odds and odds.favorite) for odds in (pick.home_team_odds, pick.away_team_odds))
    votes.append(away - home)
    return math.copysign(spread, sum(votes) or spread) if spread else spread


@lru_cache(maxsize=1024)
def _kind(words: str) -> Kind:
    return next((kind for pattern, kind in _KINDS if re.search(pattern, words)), "other")


def _plays(entries: list[Any], event: _Event, on_error: OnError) -> list[Play]:
    sides = {side.team.id: side.home_away for side in event.competitions[0].competitors}
    after_gap = False

    def report(error: InputError) -> None:
        nonlocal after_gap
        after_gap = True
        on_error(error)

    def translate(row: _Play) -> dict[str, Any]:
        nonlocal after_gap
        play = _translate(row, sides)
        # A row that scored nothing often keeps the score from before a correction. Its score is
        # taken only where a basket may have been missed.
        if row.scoring_play or play["kind"] in ("period_end", "game_end") or after_gap:
            play["home_score"], play["away_score"] = row.home_score, row.away_score
        after_gap &= play["kind"] in NO_EFFECT
        return play

    return plays_of(typed_rows(entries, _Play), translate, f"game {event.id}, play", report)


def _translate(row: _Play, sides: dict[str, Side]) -> dict[str, Any]:
    words = " ".join((row.type.text if row.type else "").lower().split())
    text = " ".join((row.text or "").split())[:MAX_TEXT]
    kind = _kind(words[:100])
    if kind != "free_throw" and (row.shooting_play or row.scoring_play):
        kind = "shot"
    named = _PLAYER.match(text)
    play: dict[str, Any] = {
        "period": row.period.number,
        "clock": clock_seconds(row.clock.display_value),
        "kind": kind,
        "team": side_of(row.team and row.team.id, sides, kind),
        "player": (named[1] or named[2])[:MAX_NAME] if named else None,
        "text": text,
        "time": nba.timestamp(row.wallclock),
    }
    if kind == "shot":
        points = row.score_value if row.scoring_play else 0
        play["points"] = points
        play["value"] = points or row.points_attempted or (3 if "three point" in text else 2)
    elif kind == "free_throw":
        play |= nba.free_throw(words, words)
        play["points"] = int(row.scoring_play)
    elif kind == "foul":
        play["foul"] = nba.named_foul(words) or "personal"
    elif kind == "turnover":
        play["stolen"] = "steals" in text
    elif kind == "timeout":
        play["challenge"] = words == "challenge"
    if kind != "jump_ball":  # Its participants are the two who jumped.
        _add_players(play, row.participants)
    return play


def _add_players(play: dict[str, Any], participants: tuple[_Participant, ...]) -> None:
    """The participants have the ids, with who acted first, and the text has the names."""
    kind, text = play["kind"], play["text"]
    first, second, *_ = *[each.athlete.id if each.athlete else None for each in participants], None, None
    if kind == "substitution":
        entering, said, leaving = text.partition(" enters the game for ")
        play["entering"], play["leaving"] = player_of(said and entering, first), player_of(leaving, second)
        return
    play["player_id"] = id_of(first)
    if kind == "shot" and " blocks " in text:
        play["blocked_by"] = player_of(text.partition(" blocks ")[0], second)
    elif kind in ("shot", "turnover") and (helper := _HELPER.search(text)):
        play["assisted_by" if kind == "shot" else "stolen_by"] = player_of(helper[1], second)

"""A made-up game, written out as the NBA, ESPN and Sportradar would each have it."""

import datetime
from functools import cache

from msgspec.structs import replace

from winprob.game.details import Details, Game
from winprob.game.machine import replay
from winprob.game.plays import Play
from winprob.game.teams import find_team
from winprob.simulate.possession import simulate_games

NBA_ID, ESPN_ID, UUID = "0022600123", "401900123", "0a1b2c3d-1111-2222-3333-444455556666"
TIP_OFF = 1_795_048_200.0  # 18 November 2026, 7:30 pm Eastern.
TEAMS = {"home": find_team("NYK", "nba"), "away": find_team("SAS", "nba")}


def iso(time):
    return datetime.datetime.fromtimestamp(int(time), datetime.UTC).isoformat().replace("+00:00", "Z")


def scored(*plays):
    """The plays with ids, times and the score that their points add up to."""
    plays = [replace(play, home_score=None, away_score=None) for play in plays]
    return [
        replace(
            play, play_id=str(k + 1), time=TIP_OFF + 15 * k, home_score=s.home_score, away_score=s.away_score
        )
        for k, (play, s) in enumerate(zip(plays, replay(plays), strict=True))
    ]


def play(kind, team, clock, period=1, **fields):
    return Play("0", period, clock, kind, team, **fields)


@cache
def made_up_game(seed=1):
    plays = [play for play in next(simulate_games(1, seed)).plays if play.kind != "steal"]
    return Game(Details(NBA_ID, "NYK", "SAS"), scored(*plays))


def comeback():
    """The home side leads by 30 at half-time, trails after three quarters, and loses."""
    plays = [play("period_start", None, 720), play("jump_ball", "home", 720)]
    for period, team, threes in ((1, "home", 5), (2, "home", 5), (3, "away", 12), (4, "away", 7)):
        plays += [play("shot", team, 700 - 55 * k, period, points=3, value=3) for k in range(threes)]
        plays.append(play("period_end", None, 0, period))
    return scored(*plays)


def _minutes(clock):
    return f"{int(clock // 60)}:{clock % 60:04.1f}"


def _foul_words(play):
    return (play.foul or "").replace("_", " ").replace("take", "transition take")


def _attempt(play):
    return f"{play.attempt} of {play.attempts}" if play.attempts else ""


def nba_scoreboard(status=2, game_id=NBA_ID, tip_off=TIP_OFF, text="", teams=TEAMS):
    sides = {
        f"{side}Team": {"teamId": team.nba_id, "teamTricode": team.tricode} for side, team in teams.items()
    }
    game = {"gameId": game_id, "gameCode": "", "gameStatus": status, "gameStatusText": text, **sides}
    return {"scoreboard": {"games": [game | {"gameTimeUTC": iso(tip_off)}]}}


def nba_odds(*spreads, odds=None, opening=None, game_id=NBA_ID):
    books = [
        {
            "name": f"book {k}",
            "outcomes": [{"type": "home", "spread": str(spread), "opening_spread": opening}],
        }
        for k, spread in enumerate(spreads)
    ]
    markets = [{"name": "spread", "books": books}]
    if odds:
        outcomes = [{"type": side, "odds": str(price)} for side, price in zip(TEAMS, odds, strict=True)]
        markets.append({"name": "2way", "books": [{"name": "book", "outcomes": outcomes}]})
    return {"games": [{"gameId": game_id, "markets": markets}]}


def nba_play_by_play(plays, game_id=NBA_ID):
    def action(play):
        action_type, sub_type = {
            "shot": (f"{play.value or play.points or 2}pt", ""),
            "free_throw": ("freethrow", _attempt(play)),
            "jump_ball": ("jumpball", "recovered"),
            "period_start": ("period", "start"),
            "period_end": ("period", "end"),
            "game_end": ("game", "end"),
            "other": ("substitution", "in"),
        }.get(play.kind, (play.kind, ""))
        return {
            "actionNumber": int(play.play_id),
            "period": play.period,
            "clock": f"PT{_minutes(play.clock).replace(':', 'M')}S",
            "actionType": action_type,
            "subType": sub_type,
            "descriptor": _foul_words(play),
            "qualifiers": [f"{play.attempts}freethrow"] if play.kind == "foul" and play.attempts else [],
            "teamId": TEAMS[play.team].nba_id if play.team else None,
            "shotResult": "Made" if play.points else "Missed",
            "scoreHome": str(play.home_score),
            "scoreAway": str(play.away_score),
            "timeActual": iso(play.time),
            "edited": iso(play.time),
        }

    return {"game": {"gameId": game_id, "actions": list(map(action, plays))}}


def _espn_event(state, tip_off, name=""):
    codes = {"home": "NY", "away": "SA"}
    competitors = [{"homeAway": side, "team": {"id": side, "abbreviation": codes[side]}} for side in TEAMS]
    game = {
        "date": iso(tip_off),
        "competitors": competitors,
        "status": {"type": {"state": state, "name": name}},
    }
    return {"id": ESPN_ID, "season": {"type": 2}, "competitions": [game]}


def espn_scoreboard(state="in", tip_off=TIP_OFF, name=""):
    return {"leagues": [{"slug": "nba"}], "events": [_espn_event(state, tip_off, name)]}


def espn_summary(plays, state="in", tip_off=TIP_OFF, spread=None, moneylines=(None, None)):
    def row(play):
        words = {
            "shot": "Jump Shot",
            "free_throw": f"Free Throw - {_foul_words(play)} {_attempt(play)}",
            "foul": f"{_foul_words(play)} Foul",
            "jump_ball": "Jumpball",
            "period_end": "End Period",
            "game_end": "End Game",
        }.get(play.kind, play.kind)
        return {
            "id": f"{ESPN_ID}{play.play_id}",
            "type": {"text": words},
            "period": {"number": play.period},
            "clock": {"displayValue": _minutes(play.clock).removeprefix("0:")},
            "team": {"id": play.team} if play.team else None,
            "homeScore": play.home_score,
            "awayScore": play.away_score,
            "scoringPlay": play.points > 0,
            "shootingPlay": play.value > 0 and play.kind != "foul",
            "scoreValue": play.points,
        }

    rows = [row(play) for play in plays if play.kind != "period_start"]
    p_home = [
        {"playId": r["id"], "homeWinPercentage": 0.5 + (r["homeScore"] - r["awayScore"]) / 200} for r in rows
    ]
    odds = {f"{side}TeamOdds": {"moneyLine": line} for side, line in zip(TEAMS, moneylines, strict=True)}
    return {
        "header": _espn_event(state, tip_off) | {"league": {"slug": "nba"}},
        "plays": rows,
        "winprobability": sorted(p_home, key=lambda entry: entry["playId"]),
        "pickcenter": [{"spread": spread, **odds}],
    }


def sportradar_game(status="inprogress", score=(0, 0)):
    sides = {
        side: {"id": side, "name": team.nickname, "reference": str(team.nba_id), "points": points}
        for (side, team), points in zip(TEAMS.items(), score, strict=True)
    }
    return {"id": UUID, "reference": NBA_ID, "status": status, "scheduled": iso(TIP_OFF), **sides}


def sportradar_event(play, edited_s=0):
    result = "made" if play.points else "miss"
    event_type = {
        "shot": ("threepoint" if play.value == 3 else "twopoint") + result,
        "free_throw": "freethrow" + result,
        "foul": f"{_foul_words(play).replace(' ', '')}foul",
        "jump_ball": "jumpball",
        "period_start": "lineupchange",
        "period_end": "endperiod",
        "game_end": "stoppage",
    }.get(play.kind, play.kind)
    return {
        "id": f"event-{play.play_id}",
        "event_type": event_type,
        "sequence": play.time * 1000,
        "clock_decimal": _minutes(play.clock),
        "period": {"sequence": play.period},
        "attempt": _attempt(play),
        "statistics": [{"type": "freethrow", "free_throw_type": _foul_words(play) or "regular"}],
        "qualifiers": [{"qualifier": f"{play.attempts}freethrow"}],
        "attribution": {"id": play.team} if play.team else None,
        "possession": {"id": play.team} if play.team and play.kind == "jump_ball" else None,
        "home_points": play.home_score,
        "away_points": play.away_score,
        "updated": iso(play.time + edited_s),
    }


def sportradar_play_by_play(plays, status="inprogress"):
    periods = [
        {"sequence": period, "events": [sportradar_event(play) for play in plays if play.period == period]}
        for period in sorted({play.period for play in plays})
    ]
    return sportradar_game(status) | {"periods": periods}


def sportradar_push(play, score=None, edited_s=0, deleted=False):
    event = sportradar_event(play, edited_s)
    if deleted:
        event = {"id": event["id"], "deleted": event["updated"]}
    game = sportradar_game(score=score or (play.home_score, play.away_score))
    return {"payload": {"game": game, "event": event}, "metadata": {"league": "NBA"}}

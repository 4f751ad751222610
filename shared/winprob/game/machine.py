"""The state machine: the state after a play, from the state before it and that play alone.

Each kind of play sets the ball from the team that acted instead of flipping it, so a missing,
repeated or misplaced row is wrong for one play and no longer.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import astuple

from winprob.game import rules
from winprob.game.draft import Draft, new_draft
from winprob.game.plays import Foul, Kind, Play
from winprob.game.scoring import keep_score
from winprob.game.state import (
    AWAY,
    BREAK,
    DEFENSIVE_REBOUND,
    FINAL,
    FREE_THROWS,
    HOME,
    INBOUND,
    JUMP_BALL,
    LIVE,
    NEITHER,
    OFFENSIVE_REBOUND,
    REBOUND,
    SIDE_OUT,
    SIGNS,
    STEAL,
    State,
)

# The fouls after which the shooters keep the ball, and the free throws that each gives.
SHOTS_AND_BALL: dict[Foul | None, int] = {"flagrant": 2, "clear_path": 2, "take": 1, "away_from_play": 1}
MAX_TECHNICALS = 3
SAME_STOPPAGE_S = 1.0  # Rows of one whistle can differ by a rounded second.
STRAY_S = 5.0  # A play this close to the horn, logged after it, does not restart the period.
OPENING_S = 30.0  # The first possession of a game is over by then.
NO_HORN = State().horn_clock


def advance(state: State, play: Play) -> State:
    """The state after `play`. A play of kind "other" returns `state` itself."""
    if play.kind == "other":
        return state
    game = new_draft(*state)
    keep_score(game, play)
    if state.phase >= BREAK and not _resumes(state, play):
        _after_the_horn(game, play)
    else:
        _move_clock(game, play)
        _TRANSITIONS[play.kind](game, play, SIGNS[play.team])
        if game.horn_clock != NO_HORN and game.phase not in (FREE_THROWS, BREAK, FINAL):
            _close_period(game)  # The free throws that held the period open have been shot.
    return tuple.__new__(State, astuple(game))


def replay(plays: Iterable[Play]) -> list[State]:
    """The state after each play of a game."""
    state = State()
    return [state := advance(state, play) for play in plays]


def _resumes(state: State, play: Play) -> bool:
    """Whether a play after a period's end means that the game goes on, or is only a stray row."""
    if play.period > state.period:
        return state.phase == BREAK or play.kind in ("shot", "free_throw", "turnover", "score")
    if play.kind in ("period_end", "game_end"):
        return False
    return play.period == state.period and STRAY_S < play.clock <= state.horn_clock


def _after_the_horn(game: Draft, play: Play) -> None:
    """A stray row can still change the score, and with it whether the game is over."""
    if game.home_score == game.away_score:
        game.phase = BREAK
    elif play.kind == "game_end" or (game.period >= rules.PERIODS and play.foul != "technical"):
        game.phase = FINAL
    if play.kind == "game_end":
        game.horn_clock = 0.0


def _move_clock(game: Draft, play: Play) -> None:
    if play.period != game.period:
        _open_period(game, play.period)
    elif game.phase >= BREAK:
        _give_ball(game, NEITHER)
    if play.kind == "period_end":
        return
    if play.clock > STRAY_S:
        game.horn_clock = NO_HORN
    if game.clock != play.clock:
        if abs(game.clock - play.clock) > SAME_STOPPAGE_S:
            game.scorer, game.dead_ball = NEITHER, False
            game.home_technicals = game.away_technicals = 0
            if game.phase == FREE_THROWS and play.kind != "free_throw":
                _give_ball(game, NEITHER)
        game.clock = play.clock
        game.tenths = game.tenths or play.clock % 1 > 0
    if play.clock <= rules.LATE_S:
        game.home_fouls_to_give = min(game.home_fouls_to_give, rules.LATE_FOULS_TO_GIVE)
        game.away_fouls_to_give = min(game.away_fouls_to_give, rules.LATE_FOULS_TO_GIVE)


def _open_period(game: Draft, period: int) -> None:
    game.period, game.clock = period, rules.period_length(period)
    game.horn_clock, game.scorer, game.dead_ball = NO_HORN, NEITHER, False
    game.home_fouls = game.away_fouls = 0
    game.home_fouls_to_give = game.away_fouls_to_give = rules.fouls_to_give(period)
    _give_ball(game, game.tip_winner if period == rules.PERIODS else -game.tip_winner)
    if not 1 < period <= rules.PERIODS:
        game.phase, game.ball = JUMP_BALL, NEITHER


def _close_period(game: Draft, last: bool = False) -> None:
    _give_ball(game, NEITHER)
    decided = (last or game.period >= rules.PERIODS) and game.home_score != game.away_score
    game.phase, game.clock = FINAL if decided else BREAK, 0.0
    game.home_technicals = game.away_technicals = 0


def _give_ball(game: Draft, team: int, gained: int = INBOUND) -> None:
    game.gained = gained
    game.phase, game.ball, game.shooter, game.free_throws = LIVE, team, NEITHER, 0
    game.keeps_ball = game.off_free_throw = False


def _await_rebound(game: Draft, shooter: int, off_free_throw: bool) -> None:
    _give_ball(game, NEITHER)
    if shooter:
        game.phase, game.shooter, game.off_free_throw = REBOUND, shooter, off_free_throw


def _await_free_throws(game: Draft, shooter: int, count: int, keeps_ball: bool) -> None:
    _give_ball(game, shooter)
    game.phase, game.shooter, game.free_throws, game.keeps_ball = FREE_THROWS, shooter, count, keeps_ball


def _note_first_ball(game: Draft, holder: int) -> None:
    """Whoever has the ball first won the tip, even if no row says so."""
    if game.period == 1 and not game.tip_winner and game.clock >= rules.PERIOD_S - OPENING_S:
        game.tip_winner = holder


def _shot(game: Draft, play: Play, team: int) -> None:
    if game.phase == JUMP_BALL:
        _note_first_ball(game, team)
    game.dead_ball = False
    if game.phase == FREE_THROWS and game.shooter == team and play.points:
        game.free_throws = 1  # An and-one whose foul was logged first.
    elif play.points:
        _give_ball(game, -team)
        game.scorer = team
    else:
        _await_rebound(game, team, off_free_throw=False)


def _free_throw(game: Draft, play: Play, team: int) -> None:
    technicals = game.home_technicals if team == HOME else game.away_technicals
    if play.foul == "technical" or (technicals and not play.foul and not play.attempts):
        _add_technicals(game, team, -1)
        game.dead_ball = not play.points
        return
    team = team or game.shooter
    expected = game.phase == FREE_THROWS and game.shooter == team
    if play.attempt and play.attempts:
        left = play.attempts - play.attempt
    elif expected:
        left = game.free_throws - 1
    else:  # No foul was logged: the first of two, unless this side has only just shot.
        left = 0 if play.attempt > 1 or play.attempts == 1 or team in (game.scorer, game.shooter) else 1
    keeps_ball = play.foul in SHOTS_AND_BALL or (expected and game.keeps_ball)
    game.scorer, game.dead_ball = NEITHER, not play.points and (left > 0 or keeps_ball)
    if left > 0 and team:
        _await_free_throws(game, team, left, keeps_ball)
    elif keeps_ball:
        _give_ball(game, team, SIDE_OUT)
    elif play.points:
        _give_ball(game, -team)
        game.scorer = team
    else:
        _await_rebound(game, team, off_free_throw=True)


def _rebound(game: Draft, play: Play, team: int) -> None:
    if game.dead_ball:  # The scorers' bookkeeping for a miss that nobody could rebound.
        game.dead_ball = False
    elif game.phase != FREE_THROWS and team:
        _give_ball(game, team, OFFENSIVE_REBOUND if team == game.shooter else DEFENSIVE_REBOUND)


def _turnover(game: Draft, play: Play, team: int) -> None:
    if game.phase == JUMP_BALL:
        _note_first_ball(game, team)
    # The turnover of an offensive foul does not cancel the free throws that the foul gave.
    if team and not (game.phase == FREE_THROWS and game.shooter == -team):
        _give_ball(game, -team, STEAL if play.stolen or play.kind == "steal" else INBOUND)
    game.scorer = NEITHER


def _steal(game: Draft, play: Play, team: int) -> None:
    _turnover(game, play, -team)


def _foul(game: Draft, play: Play, team: int) -> None:
    if not team or play.foul == "double":
        return
    if play.foul == "technical":
        # Technicals on both sides at one stoppage cancel.
        owed = game.home_technicals if team == HOME else game.away_technicals
        _add_technicals(game, *((team, -1) if owed else (-team, play.attempts or 1)))
        return
    if game.phase == JUMP_BALL:
        _note_first_ball(game, team if play.foul == "offensive" else -team)
    if play.foul == "offensive":
        _turnover(game, play, team)
        return
    in_penalty = _charge_team_foul(game, team)
    and_one = game.scorer == -team
    keeps_ball = play.foul in SHOTS_AND_BALL and not (and_one and play.foul == "away_from_play")
    if play.attempts:
        shots = play.attempts
    elif and_one:
        shots = 1
    elif play.foul == "shooting":
        shots = max(play.value, 2)
    else:
        shots = SHOTS_AND_BALL.get(play.foul, 2 if in_penalty else 0)
    if shots:
        _await_free_throws(game, -team, shots, keeps_ball)
    elif game.phase != FREE_THROWS:
        _give_ball(game, -team, SIDE_OUT)


def _charge_team_foul(game: Draft, team: int) -> bool:
    """Count a team foul, and say whether the team had none left to give."""
    if team == HOME:
        to_give = game.home_fouls_to_give
        game.home_fouls, game.home_fouls_to_give = game.home_fouls + 1, max(to_give - 1, 0)
    else:
        to_give = game.away_fouls_to_give
        game.away_fouls, game.away_fouls_to_give = game.away_fouls + 1, max(to_give - 1, 0)
    return not to_give


def _add_technicals(game: Draft, shooter: int, count: int) -> None:
    if shooter == HOME:
        game.home_technicals = min(max(game.home_technicals + count, 0), MAX_TECHNICALS)
    elif shooter == AWAY:
        game.away_technicals = min(max(game.away_technicals + count, 0), MAX_TECHNICALS)


def _jump_ball(game: Draft, play: Play, team: int) -> None:
    if game.phase == JUMP_BALL:
        _note_first_ball(game, team)
    _give_ball(game, team)
    game.scorer = NEITHER
    if not team:
        game.phase = JUMP_BALL


def _period_start(game: Draft, play: Play, team: int) -> None:
    if play.ball:
        _give_ball(game, SIGNS[play.ball])


def _period_end(game: Draft, play: Play, team: int) -> None:
    behind = (game.away_score - game.home_score) * game.shooter
    game.horn_clock = game.clock
    # A foul at the horn: free throws that can change the result are still to be shot.
    if game.period >= rules.PERIODS and game.clock < 1 and 0 <= behind <= game.free_throws > 0:
        game.clock = 0.0
    else:
        _close_period(game)


def _game_end(game: Draft, play: Play, team: int) -> None:
    game.horn_clock = 0.0
    _close_period(game, last=True)


def _reading(game: Draft, play: Play, team: int) -> None:
    _give_ball(game, SIGNS[play.ball])


_TRANSITIONS: dict[Kind, Callable[[Draft, Play, int], None]] = {
    "shot": _shot,
    "free_throw": _free_throw,
    "rebound": _rebound,
    "turnover": _turnover,
    "steal": _steal,
    "foul": _foul,
    "jump_ball": _jump_ball,
    "period_start": _period_start,
    "period_end": _period_end,
    "game_end": _game_end,
    "score": _reading,
}

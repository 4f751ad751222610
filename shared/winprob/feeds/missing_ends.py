"""Whether a game is over when its table stops at the last play, with no row for the end."""

from winprob.game.ending import game_end
from winprob.game.machine import replay
from winprob.game.plays import ENDS, Play
from winprob.game.rules import Rules
from winprob.game.state import FREE_THROWS

DRIBBLE_OUT_S = 40.0  # A shot clock, and a team rebound or a violation that nobody logs.
LAST_SHOT_S = 2.0


def is_over(plays: list[Play], archived: bool, rules: Rules) -> bool:
    """Whether the last play left the trailing side without the time or the ball to answer."""
    if min(play.clock for play in plays[-10:]) > DRIBBLE_OUT_S:
        return False
    state = replay(plays[-40:], None, rules)[-1]
    margin = state.home_score - state.away_score
    if not margin or (state.phase == FREE_THROWS and (state.clock or abs(margin) <= 3)):
        return False
    if abs(margin) > 3:
        return state.clock <= (DRIBBLE_OUT_S if abs(margin) > 6 else rules.shot_clock_s + 1)
    return state.clock <= (rules.shot_clock_s if archived or state.ball * margin > 0 else LAST_SHOT_S)


def with_its_end(plays: list[Play], archived: bool, rules: Rules) -> list[Play]:
    last = plays[-1]
    if last.kind in ENDS or last.period < rules.periods or not is_over(plays, archived, rules):
        return plays
    return [*plays, game_end(last.period, sequence=float(len(plays)))]

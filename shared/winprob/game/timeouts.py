"""The timeouts that each side has left, and the ball that one of them advances."""

from winprob.game.plays import Play
from winprob.game.rules import Rules
from winprob.game.state import BREAK, LIVE, SIDE_OUT, SIGNS, UNKNOWN, State


def after_timeout(state: State, play: Play, rules: Rules) -> State:
    """Counting begins with the first timeout, which shows that the source logs them."""
    if play.period != state.period or state.phase >= BREAK:
        return state
    # A challenge's timeout is given back if it succeeds, and no feed says whether it did.
    caller = SIGNS[None if play.challenge else play.team]
    most = rules.most_timeouts(play.period, play.clock)
    home, away = (most, most) if state.home_timeouts == UNKNOWN else state.timeouts
    home, away = min(home, most), min(away, most)
    state = state._replace(
        home_timeouts=max(home - (caller > 0), 0), away_timeouts=max(away - (caller < 0), 0)
    )
    can_advance = rules.advances_the_ball(play.period, play.clock) and play.clock <= state.clock
    if can_advance and caller and state.phase == LIVE and state.ball == caller and not state.unsure_foul:
        return state._replace(clock=play.clock, gained=SIDE_OUT)
    return state

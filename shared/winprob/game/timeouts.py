"""The timeouts that each side has left, and the ball that one of them advances."""

from winprob.game.plays import Play
from winprob.game.rules import Rules
from winprob.game.state import AWAY, BREAK, HOME, LIVE, SIDE_OUT, SIGNS, UNKNOWN, Draft


def take_timeout(game: Draft, play: Play, rules: Rules) -> None:
    """Counting begins with the first timeout, which shows that the source logs them."""
    if play.period != game.period or game.phase >= BREAK:
        return
    # A challenge's timeout is given back if it succeeds, and no feed says whether it did.
    caller = SIGNS[None if play.challenge else play.team]
    most = rules.most_timeouts(play.period, play.clock)
    if game.home_timeouts == UNKNOWN:
        game.home_timeouts = game.away_timeouts = most
    game.home_timeouts = max(min(game.home_timeouts, most) - (caller == HOME), 0)
    game.away_timeouts = max(min(game.away_timeouts, most) - (caller == AWAY), 0)
    can_advance = rules.advances_the_ball(play.period, play.clock) and play.clock <= game.clock
    if can_advance and caller and game.phase == LIVE and game.ball == caller and not game.unsure_foul:
        game.clock, game.gained = play.clock, SIDE_OUT

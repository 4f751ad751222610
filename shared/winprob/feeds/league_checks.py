"""Whether a game's clocks can be those of the league that it was taken for."""

from collections import defaultdict
from collections.abc import Sequence

from winprob.errors import InputError
from winprob.game.leagues import LEAGUES
from winprob.game.plays import Play
from winprob.game.rules import Rules

FIRST_PLAY_S = 60.0  # A period that is logged from its start has a play within this time.
WHOLE_PERIOD = 20  # Plays. A period with fewer may have been logged only in part.


class WrongClock(InputError):
    """A clock that the league does not have. Another league may."""


def with_advice(error: InputError, rules: Rules) -> InputError:
    """The error for a game whose own document did not say that `rules` are its league's."""
    if not isinstance(error, WrongClock):
        return error
    others = ", ".join(league for league in LEAGUES if league != rules.league)
    return WrongClock(
        f"{error}; it was taken for {rules.league}, so give --league or the games table's league ({others})"
    )


def check_assumed_league(game_id: str, plays: Sequence[Play], rules: Rules) -> None:
    """Refuse plays that cannot be from the league that was assumed, and say how to state another."""
    try:
        check_clocks(game_id, plays, rules)
    except WrongClock as error:
        raise with_advice(error, rules) from None


def check_clocks(game_id: str, plays: Sequence[Play], rules: Rules) -> None:
    """Refuse plays that show a period to be longer than the league's, or every period to be shorter."""
    periods: defaultdict[int, list[float]] = defaultdict(list)
    for play in plays:
        periods[play.period].append(play.clock)
    for period, clocks in periods.items():
        if max(clocks) > rules.period_length(period):
            raise WrongClock(
                f"game {game_id} has a clock of {_minutes(max(clocks))} in period {period}, "
                "which is more than the period's length"
            )
    regular = [clocks for period, clocks in periods.items() if period <= rules.periods]
    for length in {other.period_s for other in LEAGUES.values() if other.period_s < rules.period_s}:
        if any(max(clocks) > length for clocks in regular):
            continue
        whole = sum(len(clocks) >= WHOLE_PERIOD and max(clocks) > length - FIRST_PLAY_S for clocks in regular)
        if whole > 1 or any(play.kind == "period_start" and play.clock == length for play in plays):
            raise WrongClock(
                f"the periods of game {game_id} start at {_minutes(length)}, not {_minutes(rules.period_s)}"
            )


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))

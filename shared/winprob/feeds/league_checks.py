"""Whether a game's clocks can be those of the league that it was taken for."""

from collections import defaultdict
from collections.abc import Sequence

from winprob.errors import InputError
from winprob.game.details import Details
from winprob.game.leagues import LEAGUES
from winprob.game.plays import Play
from winprob.game.rules import Rules
from winprob.game.teams import find_team, teams_of
from winprob.wording import either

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


def strange_shot_clock(seconds: float, rules: Rules) -> str:
    """Why a shot clock suggests another league, if it does."""
    if seconds <= rules.shot_clock_s:
        return ""
    others = [other.league for other in _lookalikes(rules) if seconds <= other.shot_clock_s]
    return (
        f"a shot clock above {rules.shot_clock_s} suggests {either(others)}, not {rules.league}"
        if others
        else ""
    )


def strange_teams(game: Details, rules: Rules) -> str:
    """Why a game's teams suggest another league, if they do."""
    others, teams = [other.league for other in _lookalikes(rules)], (game.home, game.away)
    if not (others and all(teams) and teams_of(rules.league)) or any(
        find_team(one, rules.league) for one in teams
    ):
        return ""
    return f"the {rules.title} has neither {game.home} nor {game.away}, which suggests {either(others)}"


def _lookalikes(rules: Rules) -> list[Rules]:
    """The other leagues whose game clocks look the same."""
    return [other for other in LEAGUES.values() if other is not rules and other.period_s == rules.period_s]

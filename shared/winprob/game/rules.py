"""The NBA's rules of time and of team fouls."""

LEAGUE = "nba"

PERIODS = 4
PERIOD_S = 720
OVERTIME_S = 300
REGULATION_S = PERIODS * PERIOD_S
# A source with no row for a period's end can go quiet with this much of the last possession on the clock.
LAST_POSSESSION_S = 35

ONE_BASKET = 3  # The most points that it can be worth.

FOULS_TO_GIVE = 4
OVERTIME_FOULS_TO_GIVE = 3
LATE_FOULS_TO_GIVE = 1
LATE_S = 120


def period_length(period: int) -> int:
    return PERIOD_S if period <= PERIODS else OVERTIME_S


def fouls_to_give(period: int) -> int:
    """The team fouls that cost no free throws at the start of `period`."""
    return FOULS_TO_GIVE if period <= PERIODS else OVERTIME_FOULS_TO_GIVE


def elapsed(period: int, clock: float) -> float:
    """Seconds played when `clock` seconds are left in `period`."""
    if period <= PERIODS:
        return period * PERIOD_S - clock
    return REGULATION_S + (period - PERIODS) * OVERTIME_S - clock


def fouls_left_to_give(fouls: int, period: int, clock: float) -> int:
    """From a count of team fouls that does not say how many of them came late."""
    to_give = max(fouls_to_give(period) - fouls, 0)
    return min(to_give, LATE_FOULS_TO_GIVE) if clock <= LATE_S else to_give


def opens_with_a_jump(period: int) -> bool:
    return not 1 < period <= PERIODS


def starter(period: int, tip_winner: int) -> int:
    """The sign of the side that has the ball first in `period`, or 0 if a jump ball decides."""
    if opens_with_a_jump(period):
        return 0
    return tip_winner if period == PERIODS else -tip_winner

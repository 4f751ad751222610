"""The probability in one situation that a person describes."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from winprob.errors import InputError
from winprob.game.clock import clock_seconds
from winprob.game.details import Details, Pregame, Spread, Total
from winprob.game.plays import Clock, Count, Period, Side, Timeouts
from winprob.game.rules import League, Rules
from winprob.game.state import BREAK, FINAL, PHASES, SIGNS, UNKNOWN, Phase, State
from winprob.models import Model, States, forecast, prior_of
from winprob.models.prior import moneyline_probability

MAX_MARGIN = 100
Fouls = Annotated[int, Meta(ge=0, le=30)]


class Situation(Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults are even teams at the opening tip. Build one from a user's values with `situation`."""

    period: Period = 1  # In a break, the one that has just ended.
    clock: Clock | None = None  # Without one, the period's start, or its end in a break.
    margin: Annotated[int, Meta(ge=-MAX_MARGIN, le=MAX_MARGIN)] = 0
    ball: Side | None = None  # On a rebound the side that missed, and on free throws the one that shoots.
    phase: Phase | None = None  # Without one, whatever the other fields imply.
    free_throws: Count = 0
    keeps_ball: bool = False  # After the free throws, as for a flagrant, clear-path or take foul.
    off_free_throw: bool = False  # The pending rebound is off a free throw.
    home_technicals: Count = 0  # Technical free throws that the home side has still to shoot.
    away_technicals: Count = 0
    home_fouls: Fouls | None = None  # Team fouls, as the scoreboard shows them. Without them, as is usual.
    away_fouls: Fouls | None = None
    tip_winner: Side | None = None
    home_spread: Spread | None = None
    home_moneyline: float | None = None  # American odds.
    away_moneyline: float | None = None
    p_pregame: Pregame | None = None
    total: Total | None = None
    one_and_one: bool = False  # Free throws of which only a make earns the second.
    neutral: bool = False  # With no line, the home side then has no edge.
    home_timeouts: Timeouts | None = None  # Those left. Given for one side only, the other has one.
    away_timeouts: Timeouts | None = None
    free_throw_rate: Annotated[float, Meta(gt=0, le=1)] | None = None  # The shooter's, from 0 to 1.


class Answer(Struct, frozen=True):
    p_home: float
    p_away: float
    p_home_no_spread: float
    leverage: float
    underdog: Side | None
    odds: str  # Against the underdog, such as "about 250 to 1".
    phase: Phase
    home_spread: float | None  # As given, or as the moneyline or pre-game probability implies.
    model: str
    league: League


def situation(**fields: Any) -> Situation:
    """A checked situation from values or their text. None and empty text mean not given.

    With no field, even teams are at the opening tip.

    Args:
        period: From 1, and on through the overtimes. In a break, the one that has just ended.
        clock: Time left in the period, as "0:18" or in seconds.
        margin: The home score minus the away score.
        ball: "home" or "away": who has the ball, missed the shot or shoots the free throws.
        home_spread: The betting line, negative when the home side is favoured.
        **fields: Any other field of `Situation`. They are the options of `winprob calc`.

    Raises:
        InputError: A field is unknown, or its value is out of range.

    Example:
        >>> late = situation(period="4", clock="2:05", margin=-6, ball="Home")
        >>> late.period, late.clock, late.ball
        (4, 125.0, 'home')
    """
    given = {name: value for name, value in fields.items() if value is not None and value != ""}
    for name, value in given.items():
        if isinstance(value, str):
            text = value.strip().lower().replace("−", "-").removeprefix("+")
            given[name] = _clock(text) if name == "clock" else re.sub(r"(?<=[a-z])[- ]", "_", text)
    try:
        return msgspec.convert(given, Situation, strict=False)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        name = name.rstrip("`")
        raise InputError(f"{name} cannot be {fields[name]!r}: {problem}" if name else problem) from error


def _clock(text: str) -> float:
    try:
        return clock_seconds(text)
    except InputError:
        raise InputError(f"clock cannot be {text[:30]!r}: write it as 2:05, or in seconds") from None


def calculate(model: Model, situation: Situation) -> Answer:
    """The probability in one situation: what `winprob calc --json` prints.

    Args:
        model: From `load_model`.
        situation: From `situation`.

    Returns:
        Each side's probability, the home side's for even teams, the leverage and the odds in words.

    Raises:
        InputError: The situation's fields contradict each other, or give more than one prior.

    Example:
        Down 6 with 9 minutes left, the Brownian model gives Φ(−6 / (2√9)) = Φ(−1).

        >>> from winprob import load_model
        >>> answer = calculate(load_model("brownian"), situation(period=4, clock="9:00", margin=-6))
        >>> round(answer.p_home, 4), answer.odds, answer.underdog
        (0.1587, 'about 5.3 to 1', 'home')
    """
    state, details = state_of(situation, model.rules), _details(situation)
    spread, spread_sd = prior_of(model, details)
    has_line = details.home_spread is not None or details.p_pregame is not None
    p_home, p_no_spread, leverage = (
        float(values[0])
        for values in forecast(
            model, States.of([state], spread, situation.total, spread_sd, situation.free_throw_rate or 0)
        )
    )
    odds = odds_against(min(p_home, 1 - p_home))
    underdog: Side | None = None if odds == "about even" else "home" if p_home < 0.5 else "away"
    phase = PHASES[state.phase]
    return Answer(
        p_home,
        1 - p_home,
        p_no_spread,
        round(leverage, 3),
        underdog,
        odds,
        phase,
        spread if has_line else None,
        model.name,
        model.rules.league,
    )


def odds_against(p: float) -> str:
    """The odds against a chance of `p`, at most a half, as they would be said aloud.

    They are (1 − p) / p, to two figures.

    Example:
        >>> odds_against(0.004)
        'about 250 to 1'
    """
    if p <= 0:
        return "no chance"
    against = (1 - p) / p
    if against >= 100_000:
        return "over 100,000 to 1"
    return "about even" if against < 1.05 else f"about {float(f'{against:.2g}'):,g} to 1"


def state_of(situation: Situation, rules: Rules) -> State:
    """The state that the machine would be in. Fields that contradict each other are refused."""
    period, margin, side = situation.period, situation.margin, SIGNS[situation.ball]
    phase = _phase(situation, rules)
    length = rules.period_length(period)
    has_ended = phase in ("break", "final")
    clock = situation.clock if situation.clock is not None else 0 if has_ended else length
    free_throws = situation.free_throws or 2 * situation.one_and_one
    contradictions = {
        f"{rules.league} has no one-and-one": situation.one_and_one and not rules.one_and_ones,
        "a one-and-one is two free throws at most, and the ball is live after them": situation.one_and_one
        and (situation.keeps_ball or free_throws > 2),
        f"period {period} is only {length // 60} minutes long in {rules.title} games": clock > length,
        f"the phase {phase} needs a clock of 0": has_ended and clock > 0,
        "a game cannot end level": phase == "final" and not margin,
        f"the phase {phase} needs the ball: the side that shoots": phase in ("rebound", "free_throws")
        and not side,
        f"nobody has the ball in the phase {phase}": side and (has_ended or phase == "jump_ball"),
        "the phase free_throws needs their number": phase == "free_throws" and not free_throws,
        f"the phase {phase} has no free throws": phase != "free_throws" and free_throws,
        "keeps_ball needs free throws to come": phase != "free_throws" and situation.keeps_ball,
        "free_throw_rate needs free throws to come": phase != "free_throws" and situation.free_throw_rate,
        "off_free_throw needs the phase rebound": phase != "rebound" and situation.off_free_throw,
    }
    if problem := next((problem for problem, holds in contradictions.items() if holds), None):
        raise InputError(problem)
    number = PHASES.index(phase)
    home_fouls, home_to_give = _fouls(situation.home_fouls, period, clock, rules)
    away_fouls, away_to_give = _fouls(situation.away_fouls, period, clock, rules)
    given = situation.home_timeouts, situation.away_timeouts
    home_timeouts, away_timeouts = (
        UNKNOWN if given == (None, None) else 1 if left is None else left for left in given
    )
    return State(
        period=period,
        clock=clock,
        home_score=max(margin, 0),
        away_score=max(-margin, 0),
        phase=FINAL if number == BREAK and period >= rules.periods and margin else number,
        ball=0 if phase == "rebound" else side,
        shooter=side if phase in ("rebound", "free_throws") else 0,
        free_throws=2 if situation.one_and_one else free_throws,
        one_and_one=situation.one_and_one,
        keeps_ball=situation.keeps_ball,
        off_free_throw=situation.off_free_throw,
        home_technicals=situation.home_technicals,
        away_technicals=situation.away_technicals,
        home_fouls=home_fouls,
        away_fouls=away_fouls,
        home_fouls_to_give=home_to_give,
        away_fouls_to_give=away_to_give,
        tip_winner=SIGNS[situation.tip_winner],
        home_timeouts=home_timeouts,
        away_timeouts=away_timeouts,
        exact_clock=True,
    )


def _phase(situation: Situation, rules: Rules) -> Phase:
    if situation.phase:
        return situation.phase
    if situation.free_throws or situation.one_and_one:
        return "free_throws"
    if situation.off_free_throw:
        return "rebound"
    opens_with_tip = rules.opens_with_a_jump(situation.period)
    at_start = situation.clock in (None, rules.period_length(situation.period))
    return "jump_ball" if opens_with_tip and at_start and not situation.ball else "live"


def _fouls(given: int | None, period: int, clock: float, rules: Rules) -> tuple[int, int]:
    """A side's team fouls and those that it has left to give."""
    length = rules.period_length(period)
    # A side usually ends a period about as its fouls begin to cost two shots.
    limit = rules.fouls_left_to_give(0, period, length) + rules.one_and_ones + 1
    usual = limit if rules.carries_fouls_into(period) else int(limit * (1 - clock / length))
    fouls = usual if given is None else given
    return fouls, rules.fouls_left_to_give(fouls, period, clock)


def _details(situation: Situation) -> Details:
    home, away, p = situation.home_moneyline, situation.away_moneyline, situation.p_pregame
    has_moneyline = home is not None or away is not None
    if has_moneyline + (p is not None) + (situation.home_spread is not None) > 1:
        raise InputError("give only one of the spread, the moneyline and the pre-game probability")
    if home is not None:
        p = moneyline_probability(home, -home if away is None else away)
    elif away is not None:
        p = moneyline_probability(-away, away)
    return Details(
        "calc",
        home_spread=situation.home_spread,
        p_pregame=p,
        total=situation.total,
        neutral=situation.neutral,
    )

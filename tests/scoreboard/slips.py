"""What an operator and a network do to a clean run of readings. Each gives the readings to put after one."""

from winprob.game.leagues import NBA

SIDES = ("home_score", "away_score")


def _later(now, draw, most):
    """A clock from now on, which the next clean reading has to put back or not."""
    return max(0, round(now["clock"] - draw.choice((0, draw.uniform(0, most))), 1))


def basket_waved_off(now, following, draw, rules):
    side = draw.choice(SIDES)
    basket = now | {side: now[side] + draw.choice((1, 2, 3)), "clock": _later(now, draw, 3)}
    return [basket] * draw.randint(1, 3) + [now]


def clock_runs_on(now, following, draw, rules):
    clocks = (now["clock"] - seconds for seconds in range(1, draw.randint(2, 50)))
    return [*(now | {"clock": round(clock, 1)} for clock in clocks if clock > 0), now]


def clock_mistyped(now, following, draw, rules):
    return [now | {"clock": draw.randint(1, rules.period_length(now["period"]))}, now]


def period_mistyped(now, following, draw, rules):
    periods = [
        n
        for n in range(1, rules.periods + 3)
        if n != now["period"] and now["clock"] <= rules.period_length(n)
    ]
    return [now | {"period": draw.choice(periods)}] * draw.randint(1, 3) + [now]


def score_mistyped(now, following, draw, rules):
    side = draw.choice(SIDES)
    wrong = now | {side: now[side] + draw.choice((10, 30, 100))}
    return [wrong] * draw.randint(1, 20) + [wrong | {"clock": _later(now, draw, 5)}]


def digit_dropped(now, following, draw, rules):
    side = draw.choice(SIDES)
    return [now | {side: now[side] // 10}] * draw.randint(1, 3) + [now]


def wrong_button(now, following, draw, rules):
    side = draw.choice(SIDES)
    return [now | {side: max(0, now[side] - 1)}, now]


def sides_swapped(now, following, draw, rules):
    return [now | dict(zip(SIDES, (now["away_score"], now["home_score"]), strict=True)), now]


def board_cleared(now, following, draw, rules):
    cleared = now | dict.fromkeys(SIDES, 0)
    return [cleared, cleared | {"period": 1, "clock": rules.period_s}, now]


def final_by_mistake(now, following, draw, rules):
    return [now | {"status": "final"}, now | {"status": "live"}]


IN_PLAY = (
    basket_waved_off,
    clock_runs_on,
    clock_mistyped,
    period_mistyped,
    score_mistyped,
    digit_dropped,
    wrong_button,
    sides_swapped,
    board_cleared,
    final_by_mistake,
)


def countdown(now, following, draw, rules):
    """Under either period's number, for a short break or one longer than a period."""
    period = draw.choice((now["period"], following["period"]))
    clocks = range(draw.choice((130, 150, 900, 1200)), -1, -draw.choice((1, 10, 50)))
    return [now | {"period": period, "clock": clock} for clock in clocks]


def period_before_clock(now, following, draw, rules):
    return [now | {"period": following["period"]}] * draw.randint(1, 3)


BETWEEN_PERIODS = (countdown, period_before_clock)


def with_slips(clean, draw, kinds=IN_PLAY + BETWEEN_PERIODS, each=2, rules=NBA):
    """The readings with `each` slips of every kind, and a board that is cleared after the final."""
    places = range(len(clean) - 1)
    breaks = [k for k in places if clean[k]["clock"] == 0 and clean[k + 1]["period"] > clean[k]["period"]]
    in_play = [k for k in places if 0 < clean[k]["clock"] < rules.period_length(clean[k]["period"])]
    slips = {}
    for kind in kinds:
        among = breaks if kind in BETWEEN_PERIODS else in_play
        slips |= dict.fromkeys(draw.sample(among, min(each, len(among))), kind)
    readings = []
    for k, now in enumerate(clean):
        readings += [now, *(slips[k](now, clean[k + 1], draw, rules) if k in slips else ())]
    cleared = clean[-1] | dict.fromkeys(SIDES, 0) | {"status": None}
    return [*readings, cleared, cleared | {"period": 1, "clock": rules.period_s}]

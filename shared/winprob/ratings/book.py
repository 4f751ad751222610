"""Every league's ratings, as a function of the set of results that are known and of the shipped ones."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial

from msgspec.structs import replace

from winprob.game.details import MAX_SPREAD, Details, Starters
from winprob.game.rated import Rated
from winprob.game.rules import League
from winprob.game.teams import tricode
from winprob.ratings.history import History
from winprob.ratings.result import Fixture, Result
from winprob.ratings.shipped import opened, shipped
from winprob.ratings.tuning import TUNINGS, for_corrections

Shipped = Callable[[League], bytes | None]


class Ratings:
    """Results can come, change and go in any order. Work is put off until a game is to be rated.

    Example:
        >>> from winprob.ratings.result import listed_result
        >>> first = Details("1", "Otters", "Herons", datetime.date(2026, 10, 3), league="fiba")
        >>> ratings = Ratings([listed_result(first, (90, 60))])
        >>> return_game = Details("2", "Herons", "Otters", datetime.date(2026, 10, 10), league="fiba")
        >>> ratings.rate(first) is None, ratings.rate(return_game).home_spread > 0
        (True, True)
    """

    def __init__(self, results: Iterable[Result] = (), shipped: Shipped = shipped) -> None:
        self._shipped = shipped
        self._results: dict[Hashable, Result] = {("given", n): result for n, result in enumerate(results)}
        self._leagues: dict[League, _LeagueRatings] = {}

    def put(self, key: Hashable, result: Result | None) -> None:
        """Replace or remove the result that was put under `key`."""
        if (old := self._results.get(key)) == result:
            return
        for league, ratings in self._leagues.items():
            if old and old.league in (None, league):
                ratings.put(key, old, is_gone=True)
            if result and result.league in (None, league):
                ratings.put(key, result)
        if result:
            self._results[key] = result
        else:
            del self._results[key]

    def is_open_to(self, details: Details) -> bool:
        """Whether the game teaches, or learns from, other games' plays. One that is shipped does neither."""
        fixture = Fixture.of(details)
        return fixture is not None and self._of(details.rules.league).shipped_date(fixture) is None

    def rate(self, details: Details, today: datetime.date = datetime.date.max) -> Rated | None:
        """From the results of dates before the game's. None if they say nothing of it.

        For a game after `today` it is a first guess, which need not count results from `today` on.
        """
        if (fixture := Fixture.of(details)) is None:
            return None
        return self._of(details.rules.league).rate(fixture, details.starters or Starters(), today)

    def _of(self, league: League) -> "_LeagueRatings":
        if league not in self._leagues:
            ratings = self._leagues[league] = _LeagueRatings(league, self._shipped(league))
            for key, result in self._results.items():
                if result.league in (None, league):
                    ratings.put(key, result)
        return self._leagues[league]


class _Learner:
    """A history that catches up with its results when asked, from the start if an earlier one has changed."""

    def __init__(self, begin: Callable[[], History]) -> None:
        self._begin = begin
        self._history: History | None = None
        self._unlearned: set[datetime.date] = set()
        self._learned_before = datetime.date.min
        self.by_date: defaultdict[datetime.date, dict[Hashable, Result]] = defaultdict(dict)

    def put(self, key: Hashable, result: Result, is_gone: bool) -> None:
        date = result.fixture.date
        if is_gone:
            del self.by_date[date][key]
        else:
            self.by_date[date][key] = result
        if self._history and self._history.days and date.toordinal() <= self._history.days[-1]:
            self._history, self._unlearned = None, set(self.by_date)
        self._unlearned.add(date)
        self._learned_before = datetime.date.min

    def before(self, date: datetime.date) -> History:
        history = self._history = self._history or self._begin()
        if date > self._learned_before:
            for due in sorted(each for each in self._unlearned if each < date):
                self._unlearned.remove(due)
                if results := list(self.by_date[due].values()):
                    history.learn(results)
            self._learned_before = date
        return history


class _LeagueRatings:
    """The shipped history goes on with later results. Within its dates, others can only correct it.

    Games that it has no part in, being earlier or between teams that the league does not list, have
    a history of their own.
    """

    def __init__(self, league: League, packed: bytes | None) -> None:
        self._league, self._packed, tuning = league, packed, TUNINGS[league]
        self._own = _Learner(partial(History, league, tuning))
        self._continued = _Learner(partial(opened, league, packed or b""))
        correct = partial(History, league, for_corrections(tuning), None, self._shipped_margin)
        # A shipped game heeds only lists of results, so that it need not wait for every other game's plays.
        self._corrected_by_lists, self._corrected_by_all = _Learner(correct), _Learner(correct)

    @cached_property
    def _dates(self) -> tuple[datetime.date, datetime.date]:
        days = self._past.days
        return datetime.date.fromordinal(days[0]), datetime.date.fromordinal(days[-1])

    @property
    def _past(self) -> History:
        return self._continued.before(datetime.date.min)

    def _shipped_margin(self, fixture: Fixture, starters: Starters) -> float:
        return self._past.belief(fixture, starters).margin

    def _is_own(self, fixture: Fixture) -> bool:
        is_listed = tricode(fixture.home, self._league) or tricode(fixture.away, self._league)
        return not (self._packed and is_listed and fixture.date >= self._dates[0])

    def shipped_date(self, fixture: Fixture) -> datetime.date | None:
        """The game's date in the shipped history. A table in UTC has most games a day late."""
        if self._is_own(fixture):
            return None
        for date in (fixture.date, fixture.date - datetime.timedelta(1)):
            if date <= self._dates[1] and self._past.has_played(fixture, date.toordinal()):
                return date
        return None

    def put(self, key: Hashable, result: Result, is_gone: bool = False) -> None:
        if self._is_own(result.fixture):
            learners = [self._own]
        elif self.shipped_date(result.fixture):
            learners = []
        elif result.fixture.date > self._dates[1]:
            learners = [self._continued]
        else:
            learners = [self._corrected_by_all] + [self._corrected_by_lists] * (not result.is_played)
        for learner in learners:
            learner.put(key, result, is_gone)

    def rate(self, fixture: Fixture, starters: Starters, today: datetime.date) -> Rated | None:
        if self._is_own(fixture):
            learners = [self._own]
        elif date := self.shipped_date(fixture):
            fixture, learners = replace(fixture, date=date), [self._continued, self._corrected_by_lists]
        else:
            learners = [self._continued, self._corrected_by_all]
        main, *corrections = (
            learner.before(min(fixture.date, today))
            for place, learner in enumerate(learners)
            if learner.by_date or not place
        )
        margin, variance, is_informed = main.belief(fixture, starters)
        if not is_informed:
            return None
        margin += sum(history.belief(fixture, starters).margin for history in corrections)
        spread = round(min(max(-margin, -MAX_SPREAD), MAX_SPREAD), 1) + 0.0
        doubt = round((TUNINGS[self._league].doubt * variance) ** 0.5, 1)
        return Rated(spread, doubt, main.shooters(fixture, starters))

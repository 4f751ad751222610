"""Calibration for some of a forecaster's games, added up from each game's summary."""

from collections import deque
from collections.abc import AsyncIterator
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import json
from pydantic import Field, model_validator

from winprob.audit import Standard, Summary, figures, report, total
from winprob.audit.reporting import report_of
from winprob.audit.summary import bet_results
from winprob.batching import batched
from winprob.errors import FieldError
from winprob.game.details import SeasonType
from winprob_services.bus import keys
from winprob_services.bus.messages.results import (
    ROLLING_GAMES,
    Calibration,
    CalibrationKey,
    Result,
    decode_result,
)
from winprob_services.gateway.context import Context, off_the_loop
from winprob_services.gateway.queries import Date, DateRange, TeamFilter
from winprob_services.gateway.state.view import View

Figures = dict[str, Any]

_PER_READ = 200
_KEPT_S = 60  # A corrected date or team moves a game between slices without changing the whole's figures.


class Slice(TeamFilter):
    since: Date | None = Field(default=None, alias="from")
    to: Date | None = None
    season_type: tuple[SeasonType, ...] = ()
    model_version: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.to and self.to < self.since:
            raise FieldError({"to": f"must be on or after {self.since}, not {self.to}"})
        return self

    def holds(self, result: Result) -> bool:
        return (
            DateRange(self.since, self.to).holds(result.date)
            and (not self.season_type or result.season_type in self.season_type)
            and (not self.model_version or result.model_version in self.model_version)
            and self.wants_teams(result)
        )


class Sums(NamedTuple):
    all_time: Figures
    rolling: Figures
    model_versions: list[str]


async def sliced(
    context: Context, view: View, published: Calibration, query: Slice, *, in_full: bool
) -> Sums:
    edition = (Slice.part_of(query), in_full, hash(json.encode(published)), context.bus.now() // _KEPT_S)
    # The monitor's settings, so that a slice is judged as the whole is.
    whole, key = (
        published.all_time,
        str(CalibrationKey(published.league, published.pool, published.forecaster)),
    )
    standard = Standard(2 ** -whole["evidence_needed_bits"], whole["departure_allowed_bits"])

    async def add_up() -> Sums:
        tally = _Tally()
        async for results in _results(view, key, query):
            await off_the_loop(tally.add, results)
        return await off_the_loop(tally.sums, standard, in_full)

    return await context.slices.get(edition, add_up)


async def _results(view: View, key: str, query: Slice) -> AsyncIterator[list[Result]]:
    """Those that were counted at the view's time, in tip-off order, a few at a time."""
    redis, starts = view.bus.redis, DateRange(query.since, query.to).starts()
    index = await redis.zrangebyscore(keys.results_by_start(key), *starts, withscores=True)
    replaced = _Replaced(view, key)
    order = {name.decode(): start for name, start in index}
    order |= {game_id: one.start for game_id, one in (await replaced.read()).items()}
    for some in batched(sorted(order, key=lambda game_id: (order[game_id], game_id)), _PER_READ):
        stored = await redis.hmget(keys.results(key), some)
        then = await replaced.read()  # Afterwards, so that no change to what was just read is missed.
        results = (
            then.get(name) or (now and decode_result(now)) for name, now in zip(some, stored, strict=True)
        )
        yield [one for one in results if one and query.holds(one) and _was_counted(one, view)]


def _was_counted(result: Result, view: View) -> bool:
    return not view.delay or result.counted_at <= view.at


class _Replaced:
    """The results that stood at a view's time, and have since been corrected or voided."""

    def __init__(self, view: View, key: str) -> None:
        self._view = view
        self._key = keys.replaced_results(key)
        self._results: dict[str, Result] = {}
        self._seen = 0

    async def read(self) -> dict[str, Result]:
        if (view := self._view).delay:
            later = await view.bus.redis.zrangebyscore(self._key, f"({view.at}", "+inf", self._seen, -1)
            self._seen += len(later)
            self._results |= {
                one.game_id: one for one in map(decode_result, later) if _was_counted(one, view)
            }
        return self._results


class _Tally:
    """It keeps of each game only what depends on the order of games."""

    def __init__(self) -> None:
        self._total = Summary()
        self._bets = [bet_results([])]
        self._latest: deque[Summary] = deque(maxlen=ROLLING_GAMES)
        self._versions: set[str] = set()

    def add(self, results: list[Result]) -> None:
        summaries = [Summary.from_bytes(result.summary) for result in results]
        self._total = total([self._total, *summaries])
        self._bets.append(bet_results(summaries))
        self._latest.extend(summaries)
        self._versions.update(filter(None, (result.model_version for result in results)))

    def sums(self, standard: Standard, in_full: bool) -> Sums:
        if in_full:
            ever = report_of(self._total, np.concatenate(self._bets), standard)
            lately = report(self._latest, standard)
        else:
            ever, lately = figures(self._total, standard), figures(total(self._latest), standard)
        return Sums(ever, lately, sorted(self._versions))

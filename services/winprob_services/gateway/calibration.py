"""The calibration routes. The monitor keeps the totals; a slice is added up here from each game's summary."""

import asyncio
import datetime
import time
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from aiohttp import web
from msgspec import Meta, Struct, field, json, msgpack
from msgspec.structs import replace

from winprob.audit import Standard, Summary, figures, report, total
from winprob.charts import DARK, LIGHT, audit_charts
from winprob.charts.facts import Fact, audit_facts
from winprob.game.details import SeasonType
from winprob_services.bus import keys
from winprob_services.bus.results import ROLLING_GAMES, Pool, Result, Standing, book_of
from winprob_services.gateway.context import Context, Endpoint, off_the_loop
from winprob_services.gateway.queries import DateRange, TeamFilter
from winprob_services.gateway.replies import CSV, JSON, as_csv, download, json_reply, reply
from winprob_services.gateway.view import View
from winprob_services.web.guard import Refusal

Window = Literal["all_time", "rolling"]
Figures = dict[str, Any]

_PER_READ = 200
_KEPT_SLICES = 64
_KEPT_S = 60  # A corrected date or team moves a game between slices without changing its standing.

_decode_result = msgpack.Decoder(Result).decode
_decode_standing = json.Decoder(Standing).decode


class Slice(TeamFilter, frozen=True, kw_only=True):
    since: datetime.date | None = field(default=None, name="from")
    to: datetime.date | None = None
    season_type: tuple[SeasonType, ...] = ()
    model_version: tuple[str, ...] = ()

    def holds(self, result: Result) -> bool:
        return (
            DateRange(self.since, self.to).holds(result.date)
            and (not self.season_type or result.season_type in self.season_type)
            and (not self.model_version or result.model_version in self.model_version)
            and self.wants_teams(result.home, result.away)
        )

    def bare(self) -> "Slice":
        return Slice(**{name: getattr(self, name) for name in Slice.__struct_fields__})


class CalibrationQuery(Slice, frozen=True, kw_only=True):
    pool: Annotated[
        Literal[Pool, "all"] | None,
        Meta(description="Pools are never added together. By default, real games."),
    ] = None
    forecaster: tuple[str, ...] = ()


class ReportQuery(Slice, frozen=True, kw_only=True):
    pool: Pool | None = None
    forecaster: Annotated[str, Meta(description="By default, the one with the most games.")] = ""
    against: Annotated[tuple[str, ...], Meta(max_length=3, description="Forecasters to overlay.")] = ()
    window: Window = "all_time"
    theme: Literal["dark", "light"] = "dark"
    format: Literal["json", "csv"] = "json"


class Report(Struct):
    """The audit's whole report, and its charts as plotly figures."""

    pool: Pool
    forecaster: str
    window: Window
    figures: Figures
    facts: list[Fact]
    charts: Sequence[Any]
    model_versions: list[str]


class Bin(NamedTuple):
    pool: Pool
    forecaster: str
    stage: str
    p_from: float
    p_to: float
    games: int
    rows: int
    forecast: float
    observed: float
    observed_low: float | None
    observed_high: float | None


class Sums(NamedTuple):
    all_time: Figures
    rolling: Figures
    model_versions: list[str]


async def list_calibration(context: Context, request: web.Request, query: CalibrationQuery) -> web.Response:
    """Each forecaster's figures, for all its games and for the latest 200. The filters slice both."""
    view = context.view(query.delay)
    standings = await _standings(view, query.pool or _default_pool(query))
    standings = [one for one in standings if not query.forecaster or one.forecaster in query.forecaster]
    if query.bare() != Slice(delay=query.delay):
        for standing in standings:
            standing.all_time, standing.rolling, _ = await _sliced(
                context, view, standing, query, in_full=False
            )
    return json_reply(request, standings)


async def get_report(context: Context, request: web.Request, query: ReportQuery) -> web.Response:
    """One forecaster's audit, with charts. As CSV, its calibration bins."""
    view, pool = context.view(query.delay), query.pool or _default_pool(query)
    standings = {standing.forecaster: standing for standing in await _standings(view, pool)}
    subject = query.forecaster or next(iter(standings), "")
    sums = {}
    for name in (subject, *query.against):
        if name not in standings:
            raise Refusal(404, f"no finished games in the pool {pool}{name and ' for '}{name[:100]}")
        sums[name] = await _sliced(context, view, standings[name], query, in_full=True)
    reports = {name: getattr(own, query.window) for name, own in sums.items()}
    if query.format == "csv":
        table = await off_the_loop(as_csv, _bins(pool, reports), Bin._fields)
        return reply(request, table, CSV, download(f"calibration-{subject}.csv"))
    charts = await off_the_loop(audit_charts, reports, DARK if query.theme == "dark" else LIGHT)
    own, versions = reports[subject], sums[subject].model_versions
    return json_reply(request, Report(pool, subject, query.window, own, audit_facts(own), charts, versions))


def _default_pool(query: Slice) -> Pool:
    return "preseason" if query.season_type == ("preseason",) else "real"


async def _standings(view: View, pool: str) -> list[Standing]:
    """The one with the most games first."""
    books = [book.decode() for book in await view.bus.redis.hkeys(keys.CALIBRATION)]
    stored = await view.read("calibration", [b for b in books if pool in ("all", b.partition("/")[0])])
    return sorted(map(_decode_standing, stored), key=lambda s: (-s.all_time["series"], s.pool, s.forecaster))


async def _sliced(context: Context, view: View, standing: Standing, query: Slice, *, in_full: bool) -> Sums:
    """Every dashboard asks again when a game ends, so they share one answer until the next does."""
    kept = context.slices
    key = (query.bare(), in_full, hash(json.encode(standing)), time.time() // _KEPT_S)
    if key not in kept:
        kept[key] = asyncio.create_task(_add_up(view, replace(standing), query, in_full))
        if len(kept) > _KEPT_SLICES:
            del kept[next(iter(kept))]
    try:
        sums: Sums = await asyncio.shield(kept[key])
    except Exception:
        kept.pop(key, None)
        raise
    return sums


async def _add_up(view: View, standing: Standing, query: Slice, in_full: bool) -> Sums:
    book, redis = book_of(standing.pool, standing.forecaster), view.bus.redis
    game_ids = await redis.zrangebyscore(
        keys.results_by_start(book), *DateRange(query.since, query.to).starts()
    )
    results: list[Result] = []
    for start in range(0, len(game_ids), _PER_READ):
        stored = await redis.hmget(keys.results(book), game_ids[start : start + _PER_READ])
        for result in map(_decode_result, filter(None, stored)):
            if query.holds(result) and (not view.delay or result.counted_at <= view.at):
                results.append(result)
    # The monitor's settings, so that a slice is judged as the whole is.
    whole = standing.all_time
    standard = Standard(2 ** -whole["evidence_needed_bits"], whole["departure_allowed_bits"])
    return await off_the_loop(_sums, results, standard, in_full)


def _sums(results: list[Result], standard: Standard, in_full: bool) -> Sums:
    summaries = [Summary.from_bytes(result.summary) for result in results]
    ever, lately = (
        report(some, standard) if in_full else figures(total(some), standard)
        for some in (summaries, summaries[-ROLLING_GAMES:])
    )
    return Sums(ever, lately, sorted({result.model_version for result in results if result.model_version}))


def _bins(pool: Pool, reports: dict[str, Figures]) -> list[Bin]:
    columns = ("from", "to", "series", "rows", "forecast", "observed")
    return [
        Bin._make((pool, name, stage, *(one[c] for c in columns), *(one["interval"] or (None, None))))
        for name, own in reports.items()
        for stage, scores in own["calibration"].items()
        for one in scores["bins"]
    ]


ENDPOINTS = [
    Endpoint("/calibration", list_calibration, CalibrationQuery, list[Standing]),
    Endpoint("/calibration/report", get_report, ReportQuery, Report, (JSON, CSV)),
]

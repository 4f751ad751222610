"""The calibration routes: the monitor's figures, their slices, and the audit's report."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from aiohttp import web
from msgspec import Struct
from pydantic import Field

from winprob.charts import DARK, LIGHT, audit_charts
from winprob.charts.facts import Fact, audit_facts
from winprob.errors import InputError
from winprob.game.details import Pool
from winprob.game.leagues import DEFAULT_LEAGUE, LEAGUES
from winprob.game.rules import League
from winprob_services.bus import keys
from winprob_services.bus.messages.results import Calibration, CalibrationKey, decode_calibration
from winprob_services.gateway.context import Context, Endpoint, off_the_loop
from winprob_services.gateway.replies import CSV, JSON, as_csv, download, json_reply, reply
from winprob_services.gateway.routes.slices import Figures, Slice, sliced
from winprob_services.gateway.state.view import View
from winprob_services.web.refusals import Refusal

Window = Literal["all_time", "rolling"]


class CalibrationQuery(Slice):
    pool: Annotated[
        Literal[Pool, "all"] | None,
        Field(description="Pools are never added together. By default, real games."),
    ] = None
    forecaster: tuple[str, ...] = ()


class ReportQuery(Slice):
    pool: Pool | None = None
    forecaster: Annotated[str, Field(description="By default, the one with the most games.")] = ""
    against: Annotated[tuple[str, ...], Field(max_length=3, description="Forecasters to overlay.")] = ()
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
    league: League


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
    league: League


async def list_calibration(context: Context, request: web.Request, query: CalibrationQuery) -> web.Response:
    """Each forecaster's figures, for all its games and for the latest 200. The filters slice both.

    Leagues are never added together, and the default is the NBA.
    """
    view = context.view(query.delay)
    published = await _published(view, query.league or (DEFAULT_LEAGUE,), query.pool or _default_pool(query))
    published = [one for one in published if not query.forecaster or one.forecaster in query.forecaster]
    if Slice.part_of(query) != Slice(delay=query.delay, league=query.league):
        for one in published:
            one.all_time, one.rolling, _ = await sliced(context, view, one, query, in_full=False)
    return json_reply(request, published)


async def get_report(context: Context, request: web.Request, query: ReportQuery) -> web.Response:
    """One forecaster's audit, with charts. As CSV, its calibration bins."""
    view, pool = context.view(query.delay), query.pool or _default_pool(query)
    league, *others = query.league or (DEFAULT_LEAGUE,)
    if others:
        raise InputError("a report is of one league, since leagues are never added together")
    published = {one.forecaster: one for one in await _published(view, [league], pool)}
    subject = query.forecaster or next(iter(published), "")
    sums = {}
    for name in (subject, *query.against):
        if name not in published:
            raise Refusal(
                404,
                f"no finished {LEAGUES[league].title} games in the pool {pool}{name and ' for '}{name[:100]}",
            )
        sums[name] = await sliced(context, view, published[name], query, in_full=True)
    reports = {name: getattr(own, query.window) for name, own in sums.items()}
    if query.format == "csv":
        table = await off_the_loop(as_csv, _bins(league, pool, reports), Bin._fields)
        return reply(request, table, CSV, download(f"calibration-{subject}.csv"))
    charts = await off_the_loop(audit_charts, reports, DARK if query.theme == "dark" else LIGHT)
    own, versions = reports[subject], sums[subject].model_versions
    facts = audit_facts(own) if own["series"] else []
    return json_reply(request, Report(pool, subject, query.window, own, facts, charts, versions, league))


def _default_pool(query: Slice) -> Pool:
    return "preseason" if query.season_type == ("preseason",) else "real"


async def _published(view: View, leagues: Sequence[League], pool: str) -> list[Calibration]:
    """The one with the most games first."""
    every = (CalibrationKey.parse(key.decode()) for key in await view.bus.redis.hkeys(keys.CALIBRATION))
    wanted = [str(key) for key in every if key.league in leagues and pool in ("all", key.pool)]
    stored = await view.read("calibration", wanted)
    return sorted(
        map(decode_calibration, stored), key=lambda s: (-s.all_time["series"], s.league, s.pool, s.forecaster)
    )


def _bins(league: League, pool: Pool, reports: dict[str, Figures]) -> list[Bin]:
    columns = ("from", "to", "series", "rows", "forecast", "observed")
    return [
        Bin._make((pool, name, stage, *(one[c] for c in columns), *(one["interval"] or (None, None)), league))
        for name, own in reports.items()
        for stage, scores in own["calibration"].items()
        for one in scores["bins"]
    ]


ENDPOINTS = [
    Endpoint("/calibration", list_calibration, CalibrationQuery, list[Calibration]),
    Endpoint("/calibration/report", get_report, ReportQuery, Report, (JSON, CSV)),
]

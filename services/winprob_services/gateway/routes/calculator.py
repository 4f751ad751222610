"""The calculator's routes."""

from functools import cache
from typing import Any

from aiohttp import web
from msgspec import Struct, defstruct
from msgspec.structs import asdict

from winprob import on_air
from winprob.calculator import Answer, Situation, calculate, situation
from winprob.errors import InputError
from winprob.models import load_model
from winprob.models.registry import MODEL_NAMES, model_name
from winprob_services.gateway.context import Context, Endpoint, off_the_loop
from winprob_services.gateway.queries import Query
from winprob_services.gateway.replies import json_reply

# As text, because `situation` reads the values as the command line does: a clock may be 0:18.
CalcQuery = defstruct("CalcQuery", [(name, str, "") for name in (*Situation.__struct_fields__, "model")])

_load = cache(load_model)


class ShownAnswer(Answer, frozen=True):
    home_pct: str
    away_pct: str
    home_pct_no_spread: str
    away_pct_no_spread: str
    marks: list[on_air.Mark]


class Models(Struct):
    default: str
    models: list[str]


async def calc(context: Context, request: web.Request, query: Any) -> web.Response:
    """The probability in one situation. The parameters are the options of `winprob calc`."""
    fields = asdict(query)
    name = fields.pop("model")
    described = situation(**fields)
    answer = await off_the_loop(_answer, context.model, name, described)
    final = answer.phase == "final"
    chances, even = (on_air.percentages(p, final=final) for p in (answer.p_home, answer.p_home_no_spread))
    shown = ShownAnswer(
        **asdict(answer),
        home_pct=chances.home,
        away_pct=chances.away,
        home_pct_no_spread=even.home,
        away_pct_no_spread=even.away,
        marks=on_air.marks("live", no_spread=answer.home_spread is None),
    )
    return json_reply(request, shown)


async def list_models(context: Context, request: web.Request, _: Query) -> web.Response:
    """The models that the calculator can use."""
    default = await off_the_loop(_load, context.model)
    return json_reply(request, Models(default.name, list(MODEL_NAMES)))


def _answer(configured: str, name: str, described: Situation) -> Answer:
    """A request chooses by name alone: only the settings may name a file."""
    model, name = _load(configured), model_name(name)
    if name and name != model.name:
        if name not in MODEL_NAMES:
            raise InputError(f"model cannot be {name[:40]!r}: choose from {', '.join(MODEL_NAMES)}")
        model = _load(name)
    return calculate(model, described)


ENDPOINTS = [
    Endpoint("/calc", calc, CalcQuery, ShownAnswer, documented_as=Situation),
    Endpoint("/models", list_models, Query, Models),
]

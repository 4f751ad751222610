"""The audit of a table that has been read, as `winprob audit` and `winprob.audit_table` both give it."""

import re
from dataclasses import replace

from winprob.audit import Standard, audit
from winprob.audit.frames import ForecastTable
from winprob.audit.headline import Json
from winprob.errors import InputError

UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
MAX_ROUNDING = 0.1


def report_on(
    forecasts: ForecastTable, standard: Standard, every: str | float | None, rounding: float | None
) -> Json:
    if rounding is not None and not 0 <= rounding <= MAX_ROUNDING:
        raise InputError(f"--rounding is a step in probability, from 0 to {MAX_ROUNDING}")
    paths = replace(forecasts.paths, rounding=rounding)
    interval = None if every is None else _interval(str(every), forecasts)
    report = audit(paths.every(interval) if interval else paths, standard)
    return report | {"columns": forecasts.read_as, "every": interval, "left_out": forecasts.left_out}


def _interval(every: str, forecasts: ForecastTable) -> float:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([a-z]*)", every.strip().lower())
    if not match or match[2] not in UNIT_SECONDS or not float(match[1]):
        raise InputError(f"--every is {every!r}; give a positive number, or a span such as 30s, 1m, 6h or 1d")
    if match[2] and not forecasts.in_seconds:
        raise InputError(f"--every is {every!r}, but the times have no known unit; give a number in theirs")
    return float(match[1]) * UNIT_SECONDS[match[2]]

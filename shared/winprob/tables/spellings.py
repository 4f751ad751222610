"""How people and spreadsheets write numbers, flags, clocks and dates."""

import polars as pl

from winprob.game.clock import clock_seconds

# What R, pandas, Julia, SQL, Stata, a spreadsheet or a person writes for an empty cell.
BLANKS = [
    *("NA", "NaN", "nan", "NaT", "None", "<NA>", "missing", "NULL", "null", "\\N", "."),
    *("N/A", "n/a", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "-", "--", "–", "—", "?"),
]
MISSING = ["", *dict.fromkeys(map(str.lower, BLANKS))]  # In a column that is not text, case does not count.
YES = ["true", "t", "1", "1.0", "1,0", "yes", "y", "won", "win", "w"]
NO = ["false", "f", "0", "0.0", "0,0", "no", "n", "lost", "loss", "l"]

TOTAL = r"(?i)\W*((grand |sub ?)?totals?|sum|average|mean)\W*"
OVERTIME = r"(?i)(^|[^a-z])(ot|overtime)([^a-z]|$)"
PANDAS_DURATION = "0 days "  # As in 0 days 00:11:47.
OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"

_GROUPED_BY_COMMAS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_GROUPED_BY_POINTS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2},\d{3}$"

_TIMES = ("", " %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %H:%M", " %H:%M%#z", " %I:%M:%S %p", " %I:%M %p")
_PLAIN_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d %Y", "%d-%B-%Y", "%d-%B-%y", "%d.%m.%Y", "%Y%m%d")
_DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y")
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")
_FIRST_YEAR = 1000  # %Y also matches the 24 of 1/2/24.
_SERIALS = (20_000, 80_000)  # A spreadsheet's day numbers, from 1954 to 2119.
_SERIAL_OF_1970 = 25_569


def _tidy(cells: pl.Series) -> pl.Series:
    signed = cells.str.strip_chars().str.replace_many({"−": "-", "½": ".5"})
    return signed.str.replace_all(r"(\d)[\s'](\d{3})", "$1$2")


def _commas_group(cells: pl.Series) -> bool:
    """Whether some cell, such as 1,234.5 or 0.5, shows that this column's decimal mark is the point."""
    grouped = cells.str.contains(_GROUPED_BY_COMMAS) & ~cells.str.contains(_EITHER)
    pointed = cells.str.contains(r"^[^,]*\.[^,]*$") & ~cells.str.contains(_GROUPED_BY_POINTS)
    return bool((grouped | pointed).any())


def _decimal_commas(cells: pl.Series) -> bool:
    return bool((cells.str.contains(",") & ~cells.str.contains(_GROUPED_BY_COMMAS)).any())


def ambiguous_numbers(cells: pl.Series) -> pl.Series:
    """The cells like 1,234, unless other cells settle what a comma means."""
    cells = _tidy(cells)
    either = cells.str.contains(_EITHER)
    return either & bool(either.any() and _commas_group(cells) == _decimal_commas(cells))


def ambiguous_points(cells: pl.Series) -> pl.Series:
    """The cells like 1.200 beside ones like 600: whoever pads decimals with zeros would write 600.000."""
    pointed = cells.str.contains(".", literal=True)
    is_mixed = pointed.any() and not pointed.all()
    if is_mixed and cells.filter(pointed).str.contains(_GROUPED_BY_POINTS).all():
        return pointed & cells.str.ends_with("0")
    return pointed & False


def numbers(cells: pl.Series) -> pl.Series:
    cells = _tidy(cells)
    cell = pl.first()
    if not _decimal_commas(cells):
        plain = cell.str.replace_all(",", "", literal=True)
    elif _commas_group(cells):  # Typed both ways, so no mark can be taken for a thousands separator.
        plain = cell.str.replace(",", ".", literal=True)
    else:
        ungrouped = cell.str.replace_all(".", "", literal=True)
        plain = pl.when(cell.str.contains(_GROUPED_BY_POINTS)).then(ungrouped).otherwise(cell)
        plain = plain.str.replace(",", ".", literal=True)
    return cells.to_frame().select(plain.cast(pl.Float64, strict=False)).to_series()


def clocks(cells: pl.Series, hours: bool) -> pl.Series:
    """Seconds, or null. A spreadsheet saves 11:43 as 11:43:00, so the whole column decides."""
    with_hours = r"^([0-9]{1,6}):(.*:.*)$"
    hours = hours or cells.str.starts_with(PANDAS_DURATION).any()
    cells = cells.str.strip_prefix(PANDAS_DURATION)
    if not hours and cells.filter(cells.str.contains(with_hours)).str.ends_with(":00").all():
        cells = cells.str.replace(r"(:.*):00$", "$1")
    whole_hours = cells.str.extract(with_hours).cast(pl.Float64).fill_null(0)
    rest = [_clock_or_none(cell) for cell in cells.str.replace(with_hours, "$2")]
    return whole_hours * 3600 + pl.Series(rest, dtype=pl.Float64)


def _clock_or_none(text: str) -> float | None:
    try:
        return clock_seconds(text)
    except ValueError:
        return None


def datetimes(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells read with the day first, and with the month first. Null where that reading fails."""
    serial = cells.str.replace(",", ".").cast(pl.Float64, strict=False)
    serial = serial.set(~serial.is_between(*_SERIALS).fill_null(False), None)
    seconds = ((serial - _SERIAL_OF_1970) * 86_400).round().cast(pl.Int64)
    cells = cells.str.replace(r"(\d)T(\d)", "$1 $2").str.replace_all(r",?\s+", " ").str.replace(" ?UTC$", "Z")
    cells = cells.str.replace(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]* ", "")
    plain = _parse(cells, _PLAIN_DATES, (seconds * 1_000_000).cast(pl.Datetime("us")))
    return _parse(cells, _DAY_FIRST, plain), _parse(cells, _MONTH_FIRST, plain)


def _parse(cells: pl.Series, dates: tuple[str, ...], known: pl.Series) -> pl.Series:
    for pattern in (date + time for date in dates for time in _TIMES):
        if not known.has_nulls():
            break
        read = cells.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
        known = known.fill_null(read.set((read.dt.year() < _FIRST_YEAR).fill_null(False), None))
    return known

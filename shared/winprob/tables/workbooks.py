"""A workbook's sheet as CSV, so that one reader finds the header and reads the cells of both."""

import csv
import datetime
import io
from collections.abc import Iterable
from itertools import islice

from winprob.errors import InputError
from winprob.tables.packed import ZIP, Source, check_expanded, opened
from winprob.tables.table import column_key

MARKS = (ZIP, b"\xd0\xcf\x11\xe0")  # The second is that of .xls.


def sheet_as_csv(source: Source, name: str, wanted: set[str], title_rows: int) -> tuple[str, bytes]:
    """The name and the rows of the visible sheet that has the most `wanted` columns."""
    import python_calamine as calamine

    most, best = -1, list[str]()
    try:
        with opened(source) as file, calamine.load_workbook(file) as book:
            for about in book.sheets_metadata:
                if about.visible != calamine.SheetVisibleEnum.Visible:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if not sheet.height:
                    continue
                top = islice(sheet.iter_rows(), title_rows)
                count = max(len(wanted.intersection(column_key(str(cell)) for cell in row)) for row in top)
                if count > most:
                    most, best, chosen = count, [], sheet
                best += [about.name] * (count == most)
    except calamine.CalamineError as error:
        raise InputError(f"cannot read the workbook {name}: {error}") from error
    if not best:
        raise InputError(f"{name} is empty")
    if most and best[1:]:
        sheets = ", ".join(map(repr, best))[:200]
        raise InputError(f"{name} has such a table on the sheets {sheets}; put all its rows on one")
    return best[0], _as_csv(chosen.iter_rows(), name)


def _as_csv(rows: Iterable[Iterable[object]], name: str) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    for row in rows:
        writer.writerow(map(_written, row))
        check_expanded(text.tell(), name)
    return text.getvalue().encode()


def _written(cell: object) -> object:
    """A sheet has no whole numbers, and holds a clock that was typed as 11:43 as a time or a duration."""
    if isinstance(cell, str):
        return " ".join(cell.splitlines())  # A line of the text is then a row of the sheet.
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return cell

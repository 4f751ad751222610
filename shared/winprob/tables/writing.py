"""Write a table as CSV or Parquet, a part at a time."""

import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from winprob.errors import InputError


def csv_bytes(frame: pl.DataFrame, *, header: bool = True) -> bytes:
    _as_text(frame).write_csv(buffer := io.BytesIO(), include_header=header)
    return buffer.getvalue()


def write_table(parts: pl.DataFrame | Iterable[pl.DataFrame], path: Path | None = None) -> None:
    """Write one frame, or several with the same columns: as Parquet or CSV, by the path's suffix.

    Without a path, or with "-", CSV goes to standard output. A file is replaced only by a complete one.
    """
    frames = iter([parts] if isinstance(parts, pl.DataFrame) else parts)
    if path is None or str(path) == "-":
        try:
            _write_csv(frames, sys.stdout.buffer)
        except BrokenPipeError:  # The reader, such as `head`, has seen enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    is_parquet = path.suffix.lower() in (".parquet", ".pq")
    if not is_parquet and path.suffix.lower() not in (".csv", ".txt", ""):
        raise InputError(f"cannot write {path} as {path.suffix}: name a .csv or .parquet file")
    write = _write_parquet if is_parquet else _write_csv
    try:
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            with path.open("wb") as file:
                write(frames, file)
            return
        # polars raises Ctrl-C twice, which would cut a `finally` short. This folder also goes at exit.
        with TemporaryDirectory(prefix=".winprob-", dir=path.resolve().parent) as folder:
            with (draft := Path(folder, "draft")).open("wb") as file:
                write(frames, file)
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String, pl.Categorical).cast(pl.String)
    # Comparing is thirty times as fast as matching, and rules out most columns.
    suspects = frame.select(((text >= "\t") & (text < "0") | (text >= "=") & (text < "A")).any())
    names = [column.name for column in suspects if column[0]]
    return frame.with_columns(pl.col(names).cast(pl.String).str.replace(r"^[=+\-@\t\r]", "'$0"))


def _write_csv(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for place, frame in enumerate(frames):
        file.write(csv_bytes(frame, header=place == 0))
    file.flush()


def _write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    first = next(frames, pl.DataFrame())
    failures: list[Exception] = []

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from itertools.chain([first], frames)
        except Exception as error:  # polars would wrap it in an error of its own.
            failures.append(error)

    register_io_source(source, schema=first.schema).sink_parquet(file)
    if failures:
        raise failures[0]

"""Compressed files, which are expanded in memory up to a limit."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from winprob.errors import InputError

MAX_EXPANDED = 500_000_000  # Bytes.
ZIP = b"PK\x03\x04"

Source = Path | bytes

_STREAMS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_CHUNK = 1 << 22


def opened(source: Source) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def start_of(source: Source, size: int = 4096) -> bytes:
    with opened(source) as file:
        return file.read(size)


def unpacked(source: Source, name: str) -> Source:
    """The file inside a gzip, bzip2, xz or zip file. Any other file, a workbook included, is as it was."""
    if isinstance(source, Path) and not source.is_file():
        source = source.read_bytes()  # A pipe can be read only once.
    start = start_of(source, 8)
    with _undamaged(name), opened(source) as file:
        for mark, expanding in _STREAMS.items():
            if start.startswith(mark):
                return _expanded(expanding(file), name)
        if not start.startswith(ZIP):
            return source
        archive = zipfile.ZipFile(file)
        check_expanded(sum(part.file_size for part in archive.infolist()), name)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            if part := archive.testzip():  # It proves the sizes, which the workbook's reader does not.
                raise zipfile.BadZipFile(f"in {part}")
            return source
        files = [part for part in archive.namelist() if not part.endswith("/") and Path(part).name[0] != "."]
        if len(files) != 1:
            raise InputError(f"{name} is an archive of {len(files)} files; unpack it first")
        return _expanded(archive.open(files[0]), name)


def check_expanded(size: int, name: str) -> None:
    if size > MAX_EXPANDED:
        raise InputError(f"{name} expands to over {MAX_EXPANDED:,} bytes; save it as plain CSV or Parquet")


def _expanded(stream: Any, name: str) -> bytes:
    content = io.BytesIO()
    while content.write(stream.read(_CHUNK)):
        check_expanded(content.tell(), name)
    return content.getvalue()


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is damaged or cut short ({error})") from error
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise InputError(f"cannot unpack {name}: {error}") from error

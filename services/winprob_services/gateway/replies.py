"""Replies as JSON, CSV or XML, each with an ETag."""

import gzip
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import sha1
from typing import Any
from xml.etree import ElementTree

from aiohttp import web
from msgspec import Struct, json
from msgspec.structs import asdict

from winprob_services.gateway.paging import Place

JSON, CSV, XML, PNG = "application/json", "text/csv", "application/xml", "image/png"

_COMPRESSED = range(2**11, 2**20)  # Less fits a packet or two, and more would hold up the live streams.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # No escape can carry these.


def reply(
    request: web.Request, body: bytes, media: str = JSON, headers: Mapping[str, str] | None = None
) -> web.Response:
    """The ETag is of what is sent, so it changes when a delayed reply does and no sooner."""
    headers = dict(headers or {})
    digest = sha1(body, usedforsecurity=False)
    digest.update(repr(headers).encode())
    tag = digest.hexdigest()[:20]
    if media in (JSON, CSV, XML) and len(body) in _COMPRESSED:
        headers["Vary"] = "Accept-Encoding"
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            tag, headers["Content-Encoding"] = f"{tag}-gzip", "gzip"
    headers["ETag"] = f'"{tag}"'
    if any(known.value in (tag, "*") for known in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    if "Content-Encoding" in headers:
        body = _gzipped(body)
    charset = "utf-8" if media in (JSON, CSV, XML) else None
    return web.Response(body=body, content_type=media, charset=charset, headers=headers)


@lru_cache(maxsize=16)
def _gzipped(body: bytes) -> bytes:
    """Everyone asks for the same timeline at once, when its game is corrected."""
    return gzip.compress(body, compresslevel=4, mtime=0)


def json_reply(request: web.Request, value: object) -> web.Response:
    return reply(request, json.encode(value))


def page_reply(request: web.Request, items: Sequence[object], after: Place | None) -> web.Response:
    link = {"Link": f'<{request.rel_url.update_query(after=str(after))}>; rel="next"'} if after else None
    return reply(request, json.encode(items), headers=link)


def download(name: str, disposition: str = "attachment") -> dict[str, str]:
    return {"Content-Disposition": f'{disposition}; filename="{re.sub(r"[^A-Za-z0-9.-]", "_", name)}"'}


def as_csv(rows: Sequence[Any], columns: Sequence[str]) -> bytes:
    """Call it off the event loop: the first call imports polars."""
    import polars as pl

    from winprob.tables import csv_bytes

    series = (pl.Series(name, [getattr(row, name) for row in rows], strict=False) for name in columns)
    return csv_bytes(pl.DataFrame(list(series)))


def as_xml(rows: Sequence[Struct], root_name: str, row_name: str) -> bytes:
    root = ElementTree.Element(root_name)
    for row in rows:
        element = ElementTree.SubElement(root, row_name)
        for name, value in asdict(row).items():
            text = value if isinstance(value, str) else json.encode(value).decode()
            ElementTree.SubElement(element, name).text = _NOT_XML.sub("", text)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document

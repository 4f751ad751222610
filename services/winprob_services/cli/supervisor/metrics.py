"""Every service's metrics on the gateway's port, each sample with a `service` label."""

import asyncio
import re
from collections.abc import Mapping

import aiohttp
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from winprob_services.web.probes import Scrape

_TIMEOUT = aiohttp.ClientTimeout(total=3)

# The text is merged as it is: parsing thousands of samples would hold up the gateway's streams.
_FAMILY = re.compile(rb"^(# HELP .*\n# TYPE .*\n)", re.MULTILINE)
_NAME = re.compile(rb"^([\w:]+)(?:\{|(?= ))", re.MULTILINE)


def merge(scraped: Mapping[str, bytes]) -> bytes:
    families: dict[bytes, list[bytes]] = {}
    for service, text in scraped.items():

        def labelled(name: re.Match[bytes], label: bytes = service.encode()) -> bytes:
            return b'%b{service="%b"%b' % (name[1], label, b"," if name[0].endswith(b"{") else b"}")

        _, *parts = _FAMILY.split(text)
        for heading, samples in zip(parts[::2], parts[1::2], strict=True):
            families.setdefault(heading, [heading]).append(_NAME.sub(labelled, samples))
    return b"".join(part for family in families.values() for part in family)


def merged_scrape(own: CollectorRegistry, urls: Mapping[str, str], token: str | None) -> Scrape:
    answering = CollectorRegistry()
    up = Gauge("winprob_service_up", "Whether a child of run answers.", ["service"], registry=answering)
    up.labels("gateway").set(1)

    async def fetch(session: aiohttp.ClientSession, service: str) -> tuple[str, bytes]:
        try:
            async with session.get(urls[service], raise_for_status=True) as response:
                text = await response.read()
        except (aiohttp.ClientError, TimeoutError):
            text = b""
        up.labels(service).set(bool(text))
        return service, text

    async def scrape() -> bytes:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT) as session:
            others = await asyncio.gather(*(fetch(session, service) for service in urls))
        return generate_latest(answering) + merge({"gateway": generate_latest(own), **dict(others)})

    return scrape

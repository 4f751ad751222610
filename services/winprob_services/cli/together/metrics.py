"""Every service's metrics on the gateway's port."""

import asyncio
from collections.abc import Iterable, Mapping

import aiohttp
from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.parser import text_string_to_metric_families

from winprob_services.web.probes import Scrape

_TIMEOUT = aiohttp.ClientTimeout(total=3)


class _Merged:
    def __init__(self, scraped: Mapping[str, Iterable[Metric] | None]) -> None:
        self._scraped = scraped

    def collect(self) -> Iterable[Metric]:
        up = GaugeMetricFamily("winprob_service_up", "Whether a child of run answers.", labels=["service"])
        merged: dict[str, Metric] = {}
        for service, families in self._scraped.items():
            up.add_metric([service], families is not None)
            for family in families or ():
                # Two services can export one name, such as process_cpu_seconds_total.
                into = merged.setdefault(family.name, Metric(family.name, family.documentation, family.type))
                into.samples += [s._replace(labels=s.labels | {"service": service}) for s in family.samples]
        return [up, *merged.values()]


def merged_scrape(own: CollectorRegistry, urls: Mapping[str, str], token: str | None) -> Scrape:
    async def fetch(session: aiohttp.ClientSession, url: str) -> list[Metric] | None:
        try:
            async with session.get(url, raise_for_status=True) as response:
                return list(text_string_to_metric_families(await response.text()))
        except (aiohttp.ClientError, TimeoutError):
            return None

    async def scrape() -> bytes:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT) as session:
            others = await asyncio.gather(*(fetch(session, url) for url in urls.values()))
        return generate_latest(_Merged({"gateway": own.collect(), **dict(zip(urls, others, strict=True))}))

    return scrape

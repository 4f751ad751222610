"""What a request to a feed carries, and the way that it goes."""

# ruff: noqa: F811

import logging
import re

import pytest
from yarl import URL

from tests.feeds import providers as write
from tests.feeds.providers import ESPN_ID, NBA_ID
from tests.ingest.ingesting import ingesting, ticker_when
from tests.ingest.site import ESPN_SCOREBOARD, KEY, SCHEDULE, SCOREBOARD
from tests.proxy import proxy  # noqa: F401
from tests.stack import eventually, free_port
from winprob.errors import InputError
from winprob_services.bus import notices
from winprob_services.cli.main import app
from winprob_services.ingest.settings import IngestSettings
from winprob_services.ingest.sources import check_sources
from winprob_services.web.outbound import proxy_for, retry_after_s


async def test_every_feed_is_told_who_asks(stack, site):
    site.put(ESPN_SCOREBOARD, write.espn_scoreboard("pre"))
    async with ingesting(stack.bus, "espn", "nba", "sportradar", site=site):
        await ticker_when(stack, ESPN_ID, status="scheduled")
    for path in (ESPN_SCOREBOARD, SCOREBOARD, SCHEDULE):
        assert re.fullmatch(r"Python/[\d.]+ aiohttp/\S+ winprob/\S+", site.headers[path]["User-Agent"])


async def test_a_header_replaces_ours_and_goes_only_to_its_own_feeds_site(stack, site):
    headers = {
        "nba_headers": ("user-agent: WXYZ/1.0 (+https://example.com)", "REFERER:https://example.com/"),
        "sportradar_headers": ("X-Relay-Token: hush",),
    }
    async with ingesting(stack.bus, "nba", "sportradar", site=site, **headers):
        await eventually(lambda: site.stream_headers and {SCOREBOARD, SCHEDULE} <= site.headers.keys())
    nba, sportradar = site.headers[SCOREBOARD], site.headers[SCHEDULE]
    assert nba.getall("User-Agent") == ["WXYZ/1.0 (+https://example.com)"]
    assert nba.getall("Referer") == ["https://example.com/"]
    assert (sportradar["X-Relay-Token"], sportradar["x-api-key"]) == ("hush", KEY)
    assert "hush" not in str([nba, site.stream_headers])


def test_a_variable_holds_one_header_to_a_line(monkeypatch):
    monkeypatch.setenv("WINPROB_ESPN_HEADERS", "User-Agent: WXYZ/1.0 (+https://example.com)\nAccept: */*\n")
    settings = app.parse_args(["run", "espn"])[1].kwargs["ingest"]
    assert settings.headers_for("espn") == {"User-Agent": "WXYZ/1.0 (+https://example.com)", "Accept": "*/*"}


@pytest.mark.parametrize("header", ["hush", "A b: hush", "A: hush\r\nB: c", "A: hushé", "hush:"])
def test_a_bad_header_is_refused_without_quoting_it(header):
    with pytest.raises(InputError, match="--nba-headers must be 'Name: value'") as refusal:
        check_sources(["nba"], IngestSettings(nba_headers=(header,)))
    assert "hush" not in str(refusal.value)


async def test_a_feed_and_its_redirect_go_through_the_proxy_with_no_stray_password(stack, site, proxy):
    proxy.announce()
    site.put(SCHEDULE, {"games": [write.sportradar_game("scheduled")]})
    async with ingesting(stack.bus, "sportradar", site=site):
        await ticker_when(stack, NBA_ID, status="scheduled")
        await eventually(lambda: site.stream_headers)
    assert len({URL(target).port for target in proxy.targets}) == 2
    assert not any("Authorization" in headers for headers in (*site.headers.values(), *site.stream_headers))
    assert KEY not in str(site.stream_headers)


async def test_https_is_tunnelled_and_the_proxy_sees_no_key(bus, site, proxy):
    proxy.announce()
    url = URL(site.settings["sportradar_url"]).with_scheme("https")
    async with ingesting(bus, "sportradar", site=site, sportradar_url=str(url)):
        await eventually(lambda: proxy.targets)
    assert proxy.heads[0].startswith(f"CONNECT 127.0.0.1:{url.port} ")
    assert KEY not in str(proxy.heads)


@pytest.mark.parametrize(
    ("scheme", "is_up", "problem"),
    [
        ("http", True, "answers HTTP 407"),
        ("https", True, "answers HTTP 407"),
        ("https", False, "does not answer"),
    ],
)
async def test_a_proxy_that_fails_is_named_without_its_password(
    bus, site, proxy, caplog, scheme, is_up, problem
):
    caplog.set_level(logging.DEBUG)
    proxy.port = proxy.port if is_up else free_port()
    proxy.announce(login="studio:hush-and-wrong")
    async with ingesting(bus, "nba", site=site, nba_url=site.settings["nba_url"].replace("http", scheme)):
        [notice] = await eventually(lambda: notices.read(bus))
    assert notice.problem == f"The NBA cannot be reached: the proxy {problem}."
    assert "hush" not in caplog.text


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("", "https://feed.example.com", False),
        ("other.test, .example.com", "https://feed.example.com", True),
        ("ample.com", "https://example.com", False),
        ("example.com:8443", "https://example.com:8443", True),
        ("example.com:8443", "https://example.com", False),
        ("::1", "http://[::1]:8000", True),
        ("*", "http://127.0.0.1", True),
    ],
)
async def test_no_proxy_names_the_hosts_to_reach_directly(proxy, no_proxy, url, is_direct):
    proxy.announce(no_proxy=no_proxy)
    assert (proxy_for(URL(url)) is None) == is_direct


@pytest.mark.parametrize("address", ["socks5://me:hush@127.0.0.1:1080", "http://me:hush@127.0.0.1:port"])
def test_a_proxy_that_cannot_be_used_is_refused_without_quoting_it(monkeypatch, address):
    monkeypatch.setenv("https_proxy", address)
    with pytest.raises(InputError, match="HTTPS_PROXY must be") as refusal:
        check_sources(["espn"], IngestSettings())
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("stated", "wait_s"),
    [
        ("7", 7),
        ("9" * 30, 60),
        ("Fri, 01 Jan 2100 00:00:00 GMT", 60),
        ("Sat, 01 Jan 2000 00:00:00 GMT", 0),
        ("Tue, 14 Nov 2023 22:13:50 GMT", 30),
        ("soon", 0),
    ],
)
def test_retry_after_is_seconds_or_a_date(stated, wait_s):
    assert retry_after_s({"Retry-After": stated}, 60, now=1_700_000_000) == wait_s

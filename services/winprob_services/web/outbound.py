"""What requests to feeds and webhooks share: our name, the proxy variables, and Retry-After."""

from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.request import getproxies_environment, proxy_bypass

from aiohttp.http import SERVER_SOFTWARE
from yarl import URL

from winprob.errors import InputError

# ESPN refuses a browser's name and a bare product's, and takes one that begins with an HTTP library's own.
USER_AGENT = f"{SERVER_SOFTWARE} winprob/{version('winprob')}"


def proxy_for(url: URL) -> URL | None:
    """By HTTP_PROXY, HTTPS_PROXY and NO_PROXY. Raises InputError for a proxy that cannot be used.

    aiohttp's `trust_env` would also send a password from ~/.netrc to any host that a redirect names.
    """
    stated = getproxies_environment().get(url.scheme)
    if not stated or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    with suppress(ValueError):  # Its message could quote the password.
        proxy = URL(stated if "://" in stated else f"http://{stated}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    raise InputError(f"{url.scheme.upper()}_PROXY must be http://[USER:PASSWORD@]HOST:PORT, or https://")


def retry_after_s(headers: Mapping[str, str], longest_s: float, now: float) -> float:
    stated = headers.get("Retry-After", "0")
    try:
        wait_s = int(stated) if stated.isdigit() else parsedate_to_datetime(stated).timestamp() - now
    except (ValueError, OverflowError):
        return 0
    return max(min(wait_s, longest_s), 0)

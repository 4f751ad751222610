"""Reaching the primary that Sentinels name. They have their own password, the servers' one, or none."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis, Sentinel
from redis.asyncio.connection import parse_url
from redis.exceptions import AuthenticationError, NoPermissionError, RedisError
from redis.exceptions import ConnectionError as RedisConnectionError

from winprob.errors import InputError

_LOGIN = ("username", "password")


async def primary(url: str, common: Mapping[str, Any]) -> Any:
    """A client for redis[s]+sentinel://[USER:PASSWORD@]HOST[:PORT],.../NAME[?sentinel_password=...]."""
    parts = urlsplit(url.replace("+sentinel", "", 1))
    credentials, at, hosts = parts.netloc.rpartition("@")
    options: dict[str, Any] = dict(parse_url(f"{parts.scheme}://{credentials}{at}?{parts.query}"))
    options |= {**common, "ssl": options.pop("connection_class", None) is not None}
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinels = [(address.hostname or "", address.port or 26379) for address in addresses]

    own = {name: options.pop(f"sentinel_{name}", None) for name in _LOGIN}
    servers = {name: options.get(name) for name in _LOGIN}
    # The servers' password goes only to Sentinels that demand one and have not been given their own.
    for login in [own] if own["password"] else [own, servers]:
        asking = options | login | {"socket_timeout": 1, "db": 0}
        if await _are_open_to(sentinels, asking):
            sentinel = Sentinel(sentinels, sentinel_kwargs=asking, **options)
            return sentinel.master_for(parts.path.strip("/"), max_connections=2**31)
    raise InputError("the Sentinels want another password: end --redis-url with ?sentinel_password=PASSWORD")


async def _are_open_to(sentinels: Sequence[tuple[str, int]], options: Mapping[str, Any]) -> bool:
    """As the first one that answers says."""
    for host, port in sentinels:
        try:
            async with Redis(host=host, port=port, **options) as sentinel:
                await sentinel.sentinel_masters()
                return True
        except (AuthenticationError, NoPermissionError):
            return False
        except RedisError as error:
            failure = str(error)
    raise RedisConnectionError(f"no Sentinel answers: {failure}")

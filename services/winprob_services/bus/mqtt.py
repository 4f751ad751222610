"""An MQTT broker from its URL: mqtt[s]://[USER:PASSWORD@]HOST[:PORT][/TOPIC][?OPTIONS]."""

import logging
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from winprob.errors import InputError

if TYPE_CHECKING:
    import aiomqtt

PORTS = {"mqtt": 1883, "mqtts": 8883}
OPTIONS = ("client_id", "cafile", "certfile", "keyfile")
KEEPALIVE_S = 10
MAX_WAITING = 100_000  # More than a broker can have unacknowledged, so only a flood at QoS 0 meets it.

# The callers report each failure once, in their own words.
_SILENT = logging.Logger("mqtt", logging.CRITICAL)


@dataclass(frozen=True)
class Broker:
    """Printing one shows no secret."""

    host: str
    port: int
    topic: str  # The URL's path, without its first slash; "" if there is none.
    client_id: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def from_url(cls, url: str, password: str | None = None) -> "Broker":
        """`password` stands in for one that the URL lacks. Raises InputError, never quoting the URL."""
        try:
            parts = urlsplit(url, allow_fragments=False)  # A topic filter can end in #.
            port = parts.port or PORTS[parts.scheme]
            if parts.scheme not in PORTS or not parts.hostname or "@" in parts.path + parts.query:
                raise ValueError
            parts.hostname.encode("idna")
        except (ValueError, KeyError):
            raise InputError(
                "an MQTT URL is mqtt:// or mqtts://, then [USER:PASSWORD@]HOST[:PORT][/TOPIC], "
                "with any / ? or @ in the password percent-encoded"
            ) from None
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        if options.keys() - OPTIONS:
            raise InputError(f"an MQTT URL takes only the options {', '.join(OPTIONS)}")
        if parts.scheme == "mqtt" and options.keys() - {"client_id"}:
            raise InputError("an MQTT URL with certificates must begin with mqtts://")
        return cls(
            parts.hostname,
            port,
            unquote(parts.path.removeprefix("/")),
            options.get("client_id"),
            unquote(parts.username) if parts.username else None,
            unquote(parts.password) if parts.password else password,
            _tls(options) if parts.scheme == "mqtts" else None,
        )

    def __str__(self) -> str:
        return f"{'mqtts' if self.tls else 'mqtt'}://{self.host}:{self.port}"

    def client(self, session: str | None = None, will: "aiomqtt.Will | None" = None) -> "aiomqtt.Client":
        """A client to enter with `async with`, once. The broker keeps a named session while it is away."""
        import aiomqtt

        return aiomqtt.Client(
            self.host,
            self.port,
            username=self.username,
            password=self.password,
            tls_context=self.tls,
            identifier=self.client_id or session,
            clean_session=session is None,
            will=will,
            keepalive=KEEPALIVE_S,
            max_queued_incoming_messages=MAX_WAITING,
            logger=_SILENT,
        )


def _tls(options: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=options.get("cafile"))
        if "certfile" in options:
            context.load_cert_chain(options["certfile"], options.get("keyfile"))
    except OSError as error:
        raise InputError(f"cannot load the certificates in the MQTT URL: {error.strerror}") from None
    return context

"""Where the gateway pushes to. Only settings can name a receiver, never a request."""

from dataclasses import dataclass, field
from typing import Annotated

from cyclopts import Parameter

Receivers = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]


@Parameter(name="*", group="Outputs")
@dataclass(frozen=True, kw_only=True)
class GatewaySettings:
    mqtt_out: Receivers = field(default=(), repr=False)
    """Publish games and alerts to mqtt[s]://[USER:PASSWORD@]HOST[:PORT][/PREFIX][#delay=30&team=BOS]."""
    webhooks: Receivers = field(default=(), repr=False)
    """Post alerts to a URL. Options follow a #, as in #format=slack&kind=collapse&delay=30."""
    webhook_secret: str | None = field(default=None, repr=False)
    """The key that signs webhooks: whsec_ and base64, or plain text. All but Slack's need it."""

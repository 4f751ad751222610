"""The gateway's Prometheus metrics."""

from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        named: dict[str, Any] = {"namespace": "winprob_gateway", "registry": registry}
        self.requests = Counter("requests", "API requests, by route.", ["route"], **named)
        self.clients = Gauge("stream_clients", "Connected SSE and WebSocket clients.", **named)
        self.dropped = Counter("dropped_clients", "Stream clients dropped for not reading.", **named)
        self.reloads = Counter("reloads", "Snapshots forced by a gap in the updates.", **named)
        self.stale = Gauge("stale", "1 while every open game is flagged because the pulse is old.", **named)
        self.deliveries = Counter(
            "deliveries",
            "Attempts to deliver to a webhook or MQTT broker, by outcome: sent, failed or abandoned.",
            ["output", "outcome"],
            **named,
        )

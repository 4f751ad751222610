"""What ingest exports, for each source."""

from weakref import WeakKeyDictionary

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_LAG_BUCKETS = (0.5, 1, 2, 5, 10, 15, 20, 30, 45, 60, 120, 300)


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"winprob_ingest_{name}", meaning, ["source", *labels], registry=registry)

        self.messages = counter("messages_total", "Messages that Redis has committed.")
        self.rejected = counter("rejected_total", "Inputs that were refused.")
        self.errors = counter("errors_total", "Polls and connections that failed.", "cause")
        self.pushed_back = counter("pushed_back_total", "Sends that had to wait, or were answered with 503.")
        self.last_heard = Gauge(
            "winprob_ingest_last_heard_timestamp_seconds",
            "When the feed last answered well.",
            ["source"],
            registry=registry,
        )
        self.lag = Histogram(
            "winprob_ingest_lag_seconds",
            "From when a live game's newest play happened to when it was received.",
            ["source"],
            buckets=_LAG_BUCKETS,
            registry=registry,
        )


_BY_REGISTRY: WeakKeyDictionary[CollectorRegistry, Metrics] = WeakKeyDictionary()


def metrics_of(registry: CollectorRegistry) -> Metrics:
    """The routes and the sources can share a registry, which takes each name only once."""
    if registry not in _BY_REGISTRY:
        _BY_REGISTRY[registry] = Metrics(registry)
    return _BY_REGISTRY[registry]

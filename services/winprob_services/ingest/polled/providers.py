"""The polled feeds, by name."""

from collections.abc import Sequence

from winprob_services.ingest.polled.espn import Espn
from winprob_services.ingest.polled.feed import Feed
from winprob_services.ingest.polled.nba import Nba
from winprob_services.ingest.polled.sportradar import Sportradar
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

FEEDS: dict[str, type[Feed]] = {"nba": Nba, "espn": Espn, "sportradar": Sportradar}


def feeds_of(senders: Sequence[Sender], settings: IngestSettings) -> list[Feed]:
    """ESPN alone does not know the NBA's ids, so it lets the others name a game first."""
    feeds = [FEEDS[sender.source](sender, settings) for sender in senders]
    for feed in feeds:
        if isinstance(feed, Espn):
            feed.namers = [other for other in feeds if other is not feed]
    return feeds

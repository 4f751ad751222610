"""The polled feeds, by name, and what they share while they run."""

import asyncio
import logging
from collections.abc import Sequence

from winprob_services.ingest.kalshi import Kalshi
from winprob_services.ingest.polled.choice import Choice
from winprob_services.ingest.polled.espn.feed import Espn
from winprob_services.ingest.polled.feed import Provider
from winprob_services.ingest.polled.livestats import LiveStats
from winprob_services.ingest.polled.nba import Nba
from winprob_services.ingest.polled.scheduled import ScheduledFeed
from winprob_services.ingest.polled.sportradar import Sportradar
from winprob_services.ingest.polled.trouble import keep_posted
from winprob_services.ingest.sender import Sender
from winprob_services.ingest.settings import IngestSettings

log = logging.getLogger(__name__)

FEEDS: dict[str, type[Provider]] = {
    "nba": Nba,
    "espn": Espn,
    "sportradar": Sportradar,
    "livestats": LiveStats,
    "kalshi": Kalshi,
}


def feeds_of(senders: Sequence[Sender], settings: IngestSettings) -> list[Provider]:
    """ESPN does not know the leagues' own ids, so it lets the others name a game first."""
    feeds = [FEEDS[sender.source](sender, settings) for sender in senders]
    for feed in feeds:
        if isinstance(feed, Espn):
            feed.namers = [other for other in feeds if other is not feed and isinstance(other, ScheduledFeed)]
    return feeds


async def follow_feeds(senders: Sequence[Sender], settings: IngestSettings, match_ids: Sequence[str]) -> None:
    """For ever. `match_ids` are LiveStats'."""
    choice = Choice(settings)
    async with asyncio.TaskGroup() as tasks:
        for feed in feeds_of(senders, settings):
            if isinstance(feed, LiveStats):
                feed.match_ids = match_ids
            elif isinstance(feed, ScheduledFeed):
                feed.choice = choice
                for rules in settings.leagues:
                    if rules.league in feed.urls:
                        choice.expect(feed.sender.source, rules.league)
                    else:
                        log.warning("the source %s has no %s games", feed.sender.source, rules.league)
            tasks.create_task(feed.follow())
        tasks.create_task(keep_posted(senders[0].context.bus, choice.notices))

"""The leagues that each provider has, and its address for each. Nothing here touches the network."""

from collections.abc import Collection, Mapping

from winprob.errors import InputError
from winprob.feeds import espn, kalshi, sportradar
from winprob.game.leagues import DEFAULT_LEAGUE
from winprob.game.rules import League
from winprob_services.ingest.settings import IngestSettings

# Each provider's leagues, by their names in its addresses.
COVERED: dict[str, Mapping[str, League]] = {
    "nba": {"nba": DEFAULT_LEAGUE},
    "espn": espn.LEAGUES,
    "sportradar": sportradar.LEAGUES,
}


def followed_leagues(feed: str, settings: IngestSettings) -> list[League]:
    """Those of --league that the feed has. None is known of a feed that has no list of leagues."""
    has = kalshi.SERIES if feed == "kalshi" else COVERED.get(feed, {}).values()
    return [rules.league for rules in settings.leagues if rules.league in has]


def market_leagues(settings: IngestSettings) -> list[League]:
    """Those of --league that Kalshi has."""
    if not (leagues := followed_leagues("kalshi", settings)):
        raise _none_of("kalshi", kalshi.SERIES, settings)
    return leagues


def _none_of(feed: str, has: Collection[League], settings: IngestSettings) -> InputError:
    asked = " or ".join(rules.league for rules in settings.leagues)
    return InputError(f"the source {feed} has no {asked} games; it has {', '.join(has)}")


def addresses(feed: str, settings: IngestSettings) -> dict[League, str]:
    """The feed's address for each league that it follows: the option's, with the league in it changed."""
    names, leagues = COVERED[feed], followed_leagues(feed, settings)
    if not leagues:
        raise _none_of(feed, names.values(), settings)
    parts = settings.url_for(feed).split("/")
    place = max((k for k, part in enumerate(parts) if k > 2 and part in names), default=None)
    if place is None:
        if len(leagues) > 1:
            raise InputError(
                f"to follow several leagues, --{feed}-url must have one in its path, such as /nba"
            )
        return {leagues[0]: "/".join(parts)}
    if (named := names[parts[place]]) not in (*leagues, DEFAULT_LEAGUE):
        raise InputError(f"--{feed}-url is the address of {named}; give --league {named} too")
    return {
        league: "/".join([*parts[:place], name, *parts[place + 1 :]])
        for name, league in names.items()
        if league in leagues
    }

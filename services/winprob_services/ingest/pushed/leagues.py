"""Which game and league some pushed messages are of, when they need not say."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from winprob.feeds.pushed.plays import Changes
from winprob.game.details import Details
from winprob.game.leagues import DEFAULT_LEAGUE, LEAGUES
from winprob.game.rules import League, Rules
from winprob_services.bus.messages.inputs import Fallback
from winprob_services.ingest.identity import Authority, Identities, Known


class Leagues:
    def __init__(self, identities: Identities, given: Sequence[Rules]) -> None:
        """`given` are the --league options, if there were any."""
        self._identities = identities
        self._default = given[0].league if given else DEFAULT_LEAGUE
        self._authority = {0: Authority.NOBODY, 1: Authority.ONLY_OPTION}.get(
            len(given), Authority.FIRST_OPTION
        )

    def unstated(self, known: Known | None) -> League:
        """The league of a game whose messages state none."""
        return known.league if known and known.authority >= self._authority else self._default

    async def settle(self, news: Details, known: Known | None) -> Known:
        """Store what is new of a game's league, date and teams."""
        authority = Authority.MESSAGE if news.league else self._authority
        league = news.league or self.unstated(known)
        before = known.written if known and known.written else Details(news.game_id)
        written = replace(
            before,
            home=news.home or before.home,
            away=news.away or before.away,
            date=news.date or before.date or news.dated().date,
            origin=news.origin or before.origin,
        )
        if known and known.league == league and known.authority >= authority and written == before:
            return known
        return await self._identities.claim_pushed(written, league, authority)


def fallback_of(known: Known) -> Fallback:
    return Fallback(known.league, known.authority < Authority.ONLY_OPTION)


def warnings_of(assumed: Mapping[str, League], games: Sequence[Changes]) -> list[str]:
    """For a sender whose games are taken for a league that nobody has stated."""
    titles = " and ".join(sorted({LEAGUES[league].title for league in assumed.values()}))
    assumption = (
        f"no league was stated, so {titles} rules are assumed: send `league` once "
        f"({', '.join(LEAGUES)}), or start winprob with one --league"
    )
    clocks = [f"taken for a countdown, since {game.strange_clock}" for game in games if game.strange_clock]
    return [assumption, *clocks] if assumed else clocks

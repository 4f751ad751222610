"""Which of a day's games to follow: all, or those of --only-team and --only-conference."""

import difflib
import logging
import re
from collections.abc import Collection, Iterable, Mapping

from winprob.game.details import Details
from winprob.game.rules import League
from winprob.game.teams import tricode
from winprob_services.bus.notices import Notice
from winprob_services.ingest.settings import IngestSettings

log = logging.getLogger(__name__)

_REMEMBERED_NAMES = 20_000


def _key(name: str) -> str:
    """Whole names are compared, so that Kansas is not Kansas State."""
    return re.sub(r"\bconference\b|[\W_]", "", name.casefold())


class Choice:
    """Shared by the feeds, since a name is unknown only if none of them has it."""

    def __init__(self, settings: IngestSettings) -> None:
        self._teams = {_key(name): name for name in settings.teams}
        self._conferences = {_key(name): name for name in settings.conferences}
        self._unknown_teams = {
            key: name
            for key, name in self._teams.items()
            if not any(tricode(name, rules.league) for rules in settings.leagues)
        }
        self._unknown_conferences = dict(self._conferences)
        self._conference_ids: set[tuple[League, str]] = set()
        self._team_names: dict[str, str] = {}  # Those that the feeds have, by key.
        self._conference_names: dict[str, str] = {}
        self._unread: set[tuple[str, League]] = set()
        self._notices: set[Notice] | None = None
        self._logged: set[str] = set()

    @property
    def takes_all(self) -> bool:
        return not (self._teams or self._conferences)

    @property
    def names_conferences(self) -> bool:
        """Rather than giving only their numbers."""
        return not all(map(str.isdigit, self._conferences))

    def expect(self, source: str, league: League) -> None:
        self._unread.add((source, league))

    def note_read(self, source: str, league: League) -> None:
        self._unread.discard((source, league))
        self._notices = None

    def learn_conferences(self, league: League, ids: Mapping[str, str]) -> None:
        """`ids` has each conference's under each of its names."""
        for name, conference in ids.items():
            self._conference_names[key := _key(name)] = name
            if key in self._conferences:
                self._conference_ids.add((league, conference))
                self._unknown_conferences.pop(key, None)

    def takes(self, game: Details, names: Iterable[str] = (), conferences: Collection[str] = ()) -> bool:
        """`names` are those that the two teams have besides their details', and `conferences` are ids."""
        if self.takes_all:
            return True
        league, codes = game.rules.league, [code for code in (game.home, game.away) if code]
        own = {_key(name): name for name in (*codes, game.home_name, game.away_name, *names) if name}
        if len(self._team_names) < _REMEMBERED_NAMES:
            self._team_names |= own
        teams = [key for key, name in self._teams.items() if key in own or tricode(name, league) in codes]
        numbered = [conference for conference in conferences if conference in self._conferences]
        for key in teams:
            self._unknown_teams.pop(key, None)
        for key in numbered:
            self._unknown_conferences.pop(key, None)
        return bool(teams or numbered) or any((league, each) in self._conference_ids for each in conferences)

    def notices(self) -> set[Notice]:
        """One for each name that has matched nothing, once every schedule has been read."""
        if self._notices is None and not self._unread:
            self._notices = {
                *(
                    _notice(
                        f"No game today has a team called {name!r}.", key, self._team_names, "--only-team"
                    )
                    for key, name in self._unknown_teams.items()
                ),
                *(
                    _notice(
                        f"ESPN lists no conference {name!r}.",
                        key,
                        self._conference_names,
                        "--only-conference",
                    )
                    for key, name in self._unknown_conferences.items()
                ),
            }
            for notice in sorted(self._notices):
                if notice.problem not in self._logged:
                    self._logged.add(notice.problem)
                    log.warning("%s %s", notice.problem, notice.advice)
        return self._notices or set()


def _notice(problem: str, key: str, known: Mapping[str, str], option: str) -> Notice:
    alike = difflib.get_close_matches(key, known) or [other for other in known if key in other][:3]
    nearest = f" The nearest: {', '.join(known[other] for other in alike)}." if alike else ""
    return Notice("ingest", problem, f"Check {option}.{nearest}")

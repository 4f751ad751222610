"""The games that a command or a call was given, counted as they go by."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.feeds.files.games import read_games
from winprob.game.details import Game
from winprob.models.registry import league_norms
from winprob.tables import PathOrFrame

EVEN = 0.5


class GameSource:
    """Iterate it once. Input that has no plays, and no fault to explain that, is an error."""

    def __init__(
        self,
        plays: PathOrFrame | Iterable[PathOrFrame],
        games_table: PathOrFrame | None,
        on_error: OnError,
        league: str | None,
        no_spread: bool,
    ) -> None:
        self._games = read_games(plays, games_table, self._report, league=league)
        self._on_error = on_error
        self._no_spread = no_spread
        self._without_spread: list[str] = []
        self._are_even = True
        self.count = self.faults = 0

    def __iter__(self) -> Iterator[Game]:
        for details, plays in self._games:
            self.count += 1
            if self._no_spread:
                details = replace(details, home_spread=None, p_pregame=EVEN)
            elif details.home_spread is None and details.p_pregame is None:
                self._without_spread.append(details.game_id)
                self._are_even &= not league_norms(details.rules.league).spread_sd
            yield Game(details, plays)
        if not self.count and not self.faults:
            raise InputError("the input has no plays")

    def missing_spreads(self) -> str | None:
        """A notice of the games that had no prior, if there were any."""
        if not (ids := self._without_spread):
            return None
        named = ", ".join(ids[:3]) + (", ..." if ids[3:] else "")
        taken = "even" if self._are_even else "any two of the league"
        counted = f"{len(ids):,} of {self.count:,} games"
        return f"no spread for {counted} ({named}), so their teams are taken as {taken}"

    def _report(self, error: InputError) -> None:
        self.faults += 1
        self._on_error(error)

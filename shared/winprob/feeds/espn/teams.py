"""A team as ESPN describes it."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.colours import colour_of
from winprob.feeds.listings import UNDECIDED
from winprob.game.details import Details
from winprob.game.plays import MAX_NAME
from winprob.game.rules import League
from winprob.game.teams import teams_of, tricode


class Team(Struct, rename="camel", gc=False):
    id: str = ""
    abbreviation: str = ""
    location: str = ""  # The school, or the city.
    name: str = ""  # The mascot.
    color: str = ""
    short_display_name: str = ""
    conference_id: int | str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (
            self.abbreviation,
            self.location,
            self.name,
            f"{self.location} {self.name}",
            self.short_display_name,
        )

    def code(self, league: League) -> str:
        return tricode(self.abbreviation, league) or self.abbreviation or self.location or UNDECIDED

    def colour(self) -> str | None:
        with suppress(InputError):  # It must not cost the game.
            return colour_of(self.color)
        return None

    def on_air(self, league: League) -> str | None:
        """The Fever, but Duke: schools share their mascots."""
        return (self.name if teams_of(league) else self.location).strip()[:MAX_NAME] or None


def with_teams(details: Details, home: Team, away: Team) -> Details:
    league = details.rules.league
    home_code, away_code = home.code(league), away.code(league)
    if home_code == away_code and home.location != away.location:  # Two schools can share their letters.
        home_code, away_code = home.location or home_code, away.location or away_code
    return replace(
        details,
        home=home_code,
        away=away_code,
        home_name=home.on_air(league),
        away_name=away.on_air(league),
        home_colour=home.colour(),
        away_colour=away.colour(),
    )

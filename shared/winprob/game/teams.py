"""The teams that a league lists, under every name that a feed gives them."""

from typing import NamedTuple

from winprob.game.leagues import DEFAULT_LEAGUE
from winprob.game.rules import League


class Team(NamedTuple):
    nba_id: int
    tricode: str
    city: str
    nickname: str
    aliases: tuple[str, ...] = ()


TEAMS = (
    Team(1610612737, "ATL", "Atlanta", "Hawks"),
    Team(1610612738, "BOS", "Boston", "Celtics"),
    Team(1610612739, "CLE", "Cleveland", "Cavaliers", ("Cavs",)),
    Team(1610612740, "NOP", "New Orleans", "Pelicans", ("NO", "NOR", "NOH")),
    Team(1610612741, "CHI", "Chicago", "Bulls"),
    Team(1610612742, "DAL", "Dallas", "Mavericks", ("Mavs",)),
    Team(1610612743, "DEN", "Denver", "Nuggets"),
    Team(1610612744, "GSW", "Golden State", "Warriors", ("GS",)),
    Team(1610612745, "HOU", "Houston", "Rockets"),
    Team(1610612746, "LAC", "LA", "Clippers", ("Los Angeles Clippers",)),
    Team(1610612747, "LAL", "Los Angeles", "Lakers", ("LA Lakers",)),
    Team(1610612748, "MIA", "Miami", "Heat"),
    Team(1610612749, "MIL", "Milwaukee", "Bucks"),
    Team(1610612750, "MIN", "Minnesota", "Timberwolves", ("Wolves",)),
    Team(1610612751, "BKN", "Brooklyn", "Nets", ("BRK", "NJN")),
    Team(1610612752, "NYK", "New York", "Knicks", ("NY",)),
    Team(1610612753, "ORL", "Orlando", "Magic"),
    Team(1610612754, "IND", "Indiana", "Pacers"),
    Team(1610612755, "PHI", "Philadelphia", "76ers", ("Sixers",)),
    Team(1610612756, "PHX", "Phoenix", "Suns", ("PHO",)),
    Team(1610612757, "POR", "Portland", "Trail Blazers", ("Blazers",)),
    Team(1610612758, "SAC", "Sacramento", "Kings"),
    Team(1610612759, "SAS", "San Antonio", "Spurs", ("SA",)),
    Team(1610612760, "OKC", "Oklahoma City", "Thunder"),
    Team(1610612761, "TOR", "Toronto", "Raptors"),
    Team(1610612762, "UTA", "Utah", "Jazz", ("UTAH", "UTH")),
    Team(1610612763, "MEM", "Memphis", "Grizzlies"),
    Team(1610612764, "WAS", "Washington", "Wizards", ("WSH",)),
    Team(1610612765, "DET", "Detroit", "Pistons"),
    Team(1610612766, "CHA", "Charlotte", "Hornets", ("CHO", "Charlotte Bobcats")),
)
_WNBA = (
    Team(1611661313, "NYL", "New York", "Liberty", ("NY",)),
    Team(1611661317, "PHX", "Phoenix", "Mercury", ("PHO",)),
    Team(1611661319, "LVA", "Las Vegas", "Aces", ("LV",)),
    Team(1611661320, "LAS", "Los Angeles", "Sparks", ("LA",)),
    Team(1611661321, "DAL", "Dallas", "Wings"),
    Team(1611661322, "WAS", "Washington", "Mystics", ("WSH",)),
    Team(1611661323, "CON", "Connecticut", "Sun", ("CONN",)),
    Team(1611661324, "MIN", "Minnesota", "Lynx"),
    Team(1611661325, "IND", "Indiana", "Fever"),
    Team(1611661328, "SEA", "Seattle", "Storm"),
    Team(1611661329, "CHI", "Chicago", "Sky"),
    Team(1611661330, "ATL", "Atlanta", "Dream"),
    Team(1611661331, "GSV", "Golden State", "Valkyries", ("GS",)),
)
_LISTED: dict[League, tuple[Team, ...]] = {"nba": TEAMS, "wnba": _WNBA}


def teams_of(league: League) -> tuple[Team, ...]:
    """None are listed for colleges and clubs, which go by whatever code their feed or user gives."""
    return _LISTED.get(league, ())


def _key(name: str | int) -> str:
    return "".join(filter(str.isalnum, str(name))).casefold()


_SHARED_CITY = (("nba", "LA"), ("nba", "Los Angeles"))
_BY_NAME = {
    (league, _key(name)): team
    for league, teams in _LISTED.items()
    for team in teams
    for name in (str(team.nba_id), *team[1:4], f"{team.city} {team.nickname}", *team.aliases)
    if (league, name) not in _SHARED_CITY
}


def find_team(name_or_id: str | int | None, league: League = DEFAULT_LEAGUE) -> Team | None:
    """The team with this id, abbreviation, city or name, whatever its case and punctuation."""
    return None if name_or_id is None else _BY_NAME.get((league, _key(name_or_id)))


def tricode(name_or_id: str | int | None, league: League = DEFAULT_LEAGUE) -> str | None:
    """The league's three-letter code, or None for a team that it does not list."""
    team = find_team(name_or_id, league)
    return team.tricode if team else None


def may_be_one_team(name: str, other: str, league: League = DEFAULT_LEAGUE) -> bool:
    """Listed teams are told apart for certain. Other names may be one team if either shortens the other."""
    teams = find_team(name, league), find_team(other, league)
    if all(teams):
        return teams[0] == teams[1]
    ours, theirs = (
        (written, f"{team.city} {team.nickname}") if team else (written,)
        for written, team in zip((name, other), teams, strict=True)
    )
    return any(_shortens(a, b) or _shortens(b, a) for a in ours for b in theirs)


def _shortens(short: str, long: str) -> bool:
    """Whether the letters come in order from the start of a word, as in UNC or Uconn. A U may be added."""
    letters = _key(short).removeprefix("u").removesuffix("u")
    words = long.split()
    tails = (_key("".join(words[k:])) for k in range(len(words)))
    return any(
        tail.removeprefix("u")[:1] == letters[:1] and all(letter in rest for letter in letters)
        for tail in tails
        for rest in [iter(tail)]
    )


def nickname(code: str, league: League = DEFAULT_LEAGUE) -> str:
    """What to call a side on air. Only a listed code changes: in an election, "No" is not the Pelicans."""
    team = find_team(code, league)
    return team.nickname if team and team.tricode == code else code

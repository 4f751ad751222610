"""The teams that a league lists, under every name that a feed gives them."""

from functools import lru_cache
from typing import NamedTuple

from winprob.game.rules import League


class Team(NamedTuple):
    nba_id: int
    tricode: str
    city: str
    nickname: str
    colours: str  # In order of preference, and lightened where the real one would vanish on a dark ground.
    aliases: tuple[str, ...] = ()


_NBA = (
    Team(1610612737, "ATL", "Atlanta", "Hawks", "#f0474b #fdb927"),
    Team(1610612738, "BOS", "Boston", "Celtics", "#17a85a #e2c68a"),
    Team(1610612739, "CLE", "Cleveland", "Cavaliers", "#c9325f #f5bd4a", ("Cavs",)),
    Team(1610612740, "NOP", "New Orleans", "Pelicans", "#c9a965 #e8334f", ("NO", "NOR", "NOH")),
    Team(1610612741, "CHI", "Chicago", "Bulls", "#e8274f"),
    Team(1610612742, "DAL", "Dallas", "Mavericks", "#2a83e8 #c5d0d6", ("Mavs",)),
    Team(1610612743, "DEN", "Denver", "Nuggets", "#fec524 #4a80d6"),
    Team(1610612744, "GSW", "Golden State", "Warriors", "#ffc72c #3f75e0", ("GS",)),
    Team(1610612745, "HOU", "Houston", "Rockets", "#e8274f #c9d2d8"),
    Team(1610612746, "LAC", "LA", "Clippers", "#e8334f #5b9be0", ("Los Angeles Clippers",)),
    Team(1610612747, "LAL", "Los Angeles", "Lakers", "#fdb927 #9a63e0", ("LA Lakers",)),
    Team(1610612748, "MIA", "Miami", "Heat", "#dc2a52 #f9a01b"),
    Team(1610612749, "MIL", "Milwaukee", "Bucks", "#2f9e5c #eee1c6"),
    Team(1610612750, "MIN", "Minnesota", "Timberwolves", "#3a88cf #8ed12e", ("Wolves",)),
    Team(1610612751, "BKN", "Brooklyn", "Nets", "#e8ecf2 #7c8696", ("BRK", "NJN")),
    Team(1610612752, "NYK", "New York", "Knicks", "#f58426 #2389dc", ("NY",)),
    Team(1610612753, "ORL", "Orlando", "Magic", "#1690e0 #c9d2d8"),
    Team(1610612754, "IND", "Indiana", "Pacers", "#fdbb30 #4078cc"),
    Team(1610612755, "PHI", "Philadelphia", "76ers", "#2a83e8 #f02d5b", ("Sixers",)),
    Team(1610612756, "PHX", "Phoenix", "Suns", "#f2732e #8a68ec", ("PHO",)),
    Team(1610612757, "POR", "Portland", "Trail Blazers", "#f0474b", ("Blazers",)),
    Team(1610612758, "SAC", "Sacramento", "Kings", "#9560dc #b3bfc7"),
    Team(1610612759, "SAS", "San Antonio", "Spurs", "#c9d2d8 #7c8696", ("SA",)),
    Team(1610612760, "OKC", "Oklahoma City", "Thunder", "#1697e6 #f5573d"),
    Team(1610612761, "TOR", "Toronto", "Raptors", "#e8274f #d1b273"),
    Team(1610612762, "UTA", "Utah", "Jazz", "#9a5cf0 #9fd0f5", ("UTAH", "UTH")),
    Team(1610612763, "MEM", "Memphis", "Grizzlies", "#7d9bd6 #f5b112"),
    Team(1610612764, "WAS", "Washington", "Wizards", "#ee2f4c #4a80d6", ("WSH",)),
    Team(1610612765, "DET", "Detroit", "Pistons", "#e8334f #4a73f0"),
    Team(1610612766, "CHA", "Charlotte", "Hornets", "#14b0c9 #8a70f0", ("CHO", "Charlotte Bobcats")),
)
_WNBA = (
    Team(1611661313, "NYL", "New York", "Liberty", "#86cebc #f26b3a", ("NY",)),
    Team(1611661317, "PHX", "Phoenix", "Mercury", "#8a68ec #f2732e", ("PHO",)),
    Team(
        1611661319,
        "LVA",
        "Las Vegas",
        "Aces",
        "#c9d2d8 #e8334f",
        ("LV", "SAN", "SA", "San Antonio", "San Antonio Stars"),
    ),
    Team(1611661320, "LAS", "Los Angeles", "Sparks", "#9a63e0 #fdb927", ("LA", "LA Sparks")),
    Team(1611661321, "DAL", "Dallas", "Wings", "#c4d600 #2a83e8", ("TUL", "Tulsa", "Tulsa Shock")),
    Team(1611661322, "WAS", "Washington", "Mystics", "#ee2f4c #4a80d6", ("WSH",)),
    Team(1611661323, "CON", "Connecticut", "Sun", "#f05023 #4a80d6", ("CONN",)),
    Team(1611661324, "MIN", "Minnesota", "Lynx", "#3a88cf #8ed12e"),
    Team(1611661325, "IND", "Indiana", "Fever", "#ffcd00 #e8334f"),
    Team(1611661328, "SEA", "Seattle", "Storm", "#2f9e5c #fbe122"),
    Team(1611661329, "CHI", "Chicago", "Sky", "#5091cd #ffd520"),
    Team(1611661330, "ATL", "Atlanta", "Dream", "#e8274f #5b9be0"),
    Team(1611661331, "GSV", "Golden State", "Valkyries", "#b896d4 #e8ecf2", ("GS",)),
    Team(1611661327, "POR", "Portland", "Fire", "#f0474b #f7c9d8", ("PDX",)),
    Team(1611661332, "TOR", "Toronto", "Tempo", "#b8ccea #c9506f"),
)
_LISTED: dict[League, tuple[Team, ...]] = {"nba": _NBA, "wnba": _WNBA}


def teams_of(league: League) -> tuple[Team, ...]:
    """None are listed for colleges and clubs, which go by whatever code their feed or user gives."""
    return _LISTED.get(league, ())


def letters_of(name: str | int) -> str:
    """A name without its case, spaces and punctuation, unless it is nothing else."""
    return "".join(filter(str.isalnum, str(name))).casefold() or str(name)


_SHARED_CITY = (("nba", "LA"), ("nba", "Los Angeles"))
_BY_NAME = {
    (league, letters_of(name)): team
    for league, teams in _LISTED.items()
    for team in teams
    for name in (str(team.nba_id), *team[1:4], f"{team.city} {team.nickname}", *team.aliases)
    if (league, name) not in _SHARED_CITY
}


@lru_cache(maxsize=4096)
def find_team(name_or_id: str | int | None, league: League) -> Team | None:
    """The team with this id, abbreviation, city or name, whatever its case and punctuation."""
    return None if name_or_id is None else _BY_NAME.get((league, letters_of(name_or_id)))


def tricode(name_or_id: str | int | None, league: League) -> str | None:
    """The league's three-letter code, or None for a team that it does not list."""
    team = find_team(name_or_id, league)
    return team.tricode if team else None


def may_be_one_team(name: str, other: str, league: League) -> bool:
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
    letters = letters_of(short).removeprefix("u").removesuffix("u")
    words = long.split()
    tails = (letters_of("".join(words[k:])) for k in range(len(words)))
    return any(
        tail.removeprefix("u")[:1] == letters[:1] and all(letter in rest for letter in letters)
        for tail in tails
        for rest in [iter(tail)]
    )


def nickname(code: str, league: League) -> str:
    """What to call a side on air. Only a listed code changes: in an election, "No" is not the Pelicans."""
    team = find_team(code, league)
    return team.nickname if team and team.tricode == code else code


def colours(code: str, league: League) -> list[str]:
    """A listed team's, as #rrggbb and in order of preference."""
    team = find_team(code, league)
    return team.colours.split() if team and team.tricode == code else []


@lru_cache(maxsize=4096)
def team_key(name: str, league: League) -> str:
    """The same for every way to write one team: a listed team's code, or else the name's letters."""
    return tricode(name, league) or letters_of(name)

from urllib.parse import urlencode

from tests.gateway.serving import begin
from tests.services.games import GAME, made_up

SUGGESTED = {
    "BSO": "BOS (Celtics)",
    "Celtcs": "BOS (Celtics)",
    "LA": "LAC (Clippers) or LAL (Lakers)",
    "Los Angeles": "LAC (Clippers) or LAL (Lakers)",
    "Golden": "GSW (Warriors)",
    "Timberwolfs": "MIN (Timberwolves)",
    "riversde": "Riverside",
    "Riversdie": "Riverside",
}
NO_MISTAKE = [
    "BOS",
    "grizzlies",
    "Riverside",
    "Lakes",
    "Harbour Town",
    "UNC",
    "CAL",
    "MIT",
    "é",
    "Boston College",
]


async def mistake(gateway, **query):
    return (await gateway.get(f"lookup?{urlencode(query)}"))["mistake"]


async def test_a_misspelt_team_gets_the_likely_one_and_a_clubs_own_name_gets_nothing(stack, gateway):
    await begin(stack, made_up(1, home="Riverside", away="Lakes"), 3)
    for typed, likely in SUGGESTED.items():
        likely += " or Lakes" * (typed == "LA")
        assert await mistake(gateway, team=typed) == f"no team {typed!r}: did you mean {likely}?"
    for typed in NO_MISTAKE:
        assert await mistake(gateway, team=typed) is None, typed


async def test_an_unknown_game_gets_tonights_but_never_a_hidden_one(stack, gateway):
    assert await mistake(gateway, game="nope") == "no game 'nope' has been sent"
    await begin(stack, made_up(1), 3)
    assert (await mistake(gateway, game="nope")).endswith(f"did you mean {GAME} (NYK at SAS)?")
    await begin(stack, made_up(1, "other"), 3)
    assert (await mistake(gateway, game=GAME[2:])).endswith(f"did you mean {GAME} (NYK at SAS)?")
    assert (await mistake(gateway, game="Spurs")).endswith("did you mean team=SAS?")
    assert await mistake(gateway, game=GAME, delay=60) is None
    await gateway.control(hidden=True)
    assert await mistake(gateway, game=GAME) is None
    assert GAME not in await mistake(gateway, game="nope")

"""Made-up games with named players."""

import datetime
import json
import random

from msgspec import to_builtins
from msgspec.structs import replace

from tests.services.games import made_up
from winprob.game.details import Game
from winprob.game.plays import Player

NAMES = {"home": ("Al Ames", "Ed Eddy", "=Cy Sum"), "away": ("Bo Bell", "Di Dunn", "Flo Fox")}


def with_players(seed, game_id, **details):
    draw, game = random.Random(seed), made_up(seed, game_id, **details)

    def named(play):
        if not play.team:
            return play
        actor, passer = (Player(name, name[-4:].strip()) for name in draw.sample(NAMES[play.team], 2))
        return replace(
            play, player=actor.name, player_id=actor.id, assisted_by=passer if play.points else None
        )

    return Game(game.details, list(map(named, game.plays)))


def written(games, folder):
    """A file of them, as they would be pushed."""
    lines = (
        {"game_id": details.game_id} | to_builtins(part)
        for details, plays in games
        for part in (details, *plays)
    )
    (file := folder / "games.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return file


SEASON = [
    with_players(
        n, f"g{n}", date=datetime.date(2025, 1, 1 + n), home=("BOS", "MIA")[n % 2], home_spread=n - 4
    )
    for n in range(6)
]

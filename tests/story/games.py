"""Made-up games with named players."""

import random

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

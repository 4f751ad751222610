"""The free-throw rate of the player who is to shoot, where the plays name one."""

from collections.abc import Sequence

from winprob.game.plays import Play
from winprob.game.rated import Rated
from winprob.game.state import FREE_THROWS, State
from winprob.models.interstitial import closing_share
from winprob.models.model import Model

LOWEST, HIGHEST = 0.05, 0.98


def shooter_rates(model: Model, rated: Rated, plays: Sequence[Play], states: Sequence[State]) -> list[float]:
    """For each state, or 0 where nobody known is to shoot. The last state follows the last play."""
    rates, usual, first = [0.0] * len(states), model.rates.free_throw, len(plays) - len(states)
    # A side that is behind cannot choose its shooter, so its closing rate shows the pressure alone.
    pressure = model.rates.at_horn(behind=True).free_throw - usual
    for row, state in enumerate(states):
        if (state.phase == FREE_THROWS or state.unsure_foul) and (edge := _edge(rated, plays, first + row)):
            rate = usual + edge + pressure * closing_share(state.period, state.clock, model.rules)
            rates[row] = min(max(rate, LOWEST), HIGHEST)
    return rates


def _edge(rated: Rated, plays: Sequence[Play], last: int) -> float:
    """Of whoever was last fouled, or has just shot."""
    for index in range(last, -1, -1):
        play = plays[index]
        if play.foul in ("technical", "double"):
            continue
        if play.kind == "free_throw":
            return rated.free_throw_edge(play.player_id, play.player)
        if play.kind == "foul":
            return rated.free_throw_edge(play.fouled.id, play.fouled.name) if play.fouled else 0.0
    return 0.0

"""Game states as arrays, which is how models take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Final, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from winprob.game.state import State

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

COLUMNS: Final = {name: column for column, name in enumerate((*State._fields, "home_spread", "total"))}


@dataclass(frozen=True, slots=True)
class States:
    """One row per state. Every field of `State` is an attribute, as are `home_spread` and `total`."""

    values: Floats

    @classmethod
    def of(
        cls,
        states: Sequence[State],
        home_spread: ArrayLike | None = 0.0,
        total: ArrayLike | None = None,
    ) -> Self:
        """From states of the state machine, and the betting lines of their games.

        Args:
            states: From `replay`, or built by hand.
            home_spread: One number or one per state. None or NaN is not known, and is taken as 0.
            total: The betting total, in the same way. None or NaN leaves the model's usual one.

        Example:
            >>> States.of([State(home_score=5), State(away_score=2)], home_spread=-3).margin.tolist()
            [5.0, -2.0]
        """
        count, width = len(states), len(State._fields)
        values = np.empty((count, width + 2))
        fields = np.fromiter(chain.from_iterable(states), np.float64, count * width)
        values[:, :width] = fields.reshape(count, width)
        values[:, width] = home_spread
        values[:, width + 1] = total
        spread = values[:, width]
        spread[np.isnan(spread)] = 0.0
        return cls(values)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Ints | Mask) -> "States":
        return States(self.values[rows])

    def __getattr__(self, name: str) -> Floats:
        if name not in COLUMNS:
            raise AttributeError(name)
        return self.values[:, COLUMNS[name]]

    @property
    def margin(self) -> Floats:
        return self.home_score - self.away_score


class Possessions(NamedTuple):
    """Pure states: one side has the ball and nothing is pending. The arrays broadcast together."""

    period: Floats
    clock: Floats
    margin: Floats  # Whole points.
    ball: Floats  # HOME or AWAY.
    home_spread: Floats
    gained: Floats  # How the side came by the ball.
    source: States  # The state that each came from, along the last axis, for fouls and the tip.

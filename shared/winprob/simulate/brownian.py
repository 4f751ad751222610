"""Games whose margin is Brownian motion, and a forecaster who may have the wrong σ."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from winprob.audit.paths import Floats, Paths
from winprob.errors import InputError
from winprob.game.details import MAX_SPREAD
from winprob.game.rules import PERIOD_S, REGULATION_S

if TYPE_CHECKING:
    import polars as pl

MINUTES = REGULATION_S // 60
MAX_RATE = 6000
BATCH_ROWS = 100_000


@dataclass(frozen=True)
class BrownianProcess:
    """The margin as Brownian motion with drift (Stern, 1994), and a forecaster of it.

    After t minutes the margin is −home_spread·t/48 + σ·W(t). With r minutes left the forecaster says
    Φ((margin − home_spread·r/48) / (s√r)), which is calibrated if its `forecaster_sigma` s is the true σ.

    Raises:
        InputError: A field is out of range.

    Example:
        A 7-point favourite starts at Φ(7 / (2√48)), and each game has a row a minute and its result.

        >>> [games] = BrownianProcess(home_spread=-7, rate=1).draw(games=3, seed=0)
        >>> round(float(games.paths.p[0]), 3), games.paths.lengths.tolist()
        (0.693, [49, 49, 49])
    """

    sigma: float = 2.0  # Points per square root of a minute.
    home_spread: float = 0.0
    rate: float = 10.0  # Forecasts a minute.
    forecaster_sigma: float | None = None  # What the forecaster believes. None is the truth.

    def __post_init__(self) -> None:
        if not all(0.01 <= sigma <= 100 for sigma in (self.sigma, self.believed_sigma)):
            raise InputError("sigma must be from 0.01 to 100 points")
        if not abs(self.home_spread) <= MAX_SPREAD:
            raise InputError(f"the spread must be within {MAX_SPREAD} points")
        if not 0.02 <= self.rate <= MAX_RATE:
            raise InputError(f"the rate must be from 0.02 to {MAX_RATE} forecasts a minute")

    @property
    def believed_sigma(self) -> float:
        return self.sigma if self.forecaster_sigma is None else self.forecaster_sigma

    @property
    def steps(self) -> int:
        return round(MINUTES * self.rate)

    def draw(self, games: int, seed: int) -> Iterator["BrownianGames"]:
        """A batch at a time. A longer run with one seed begins with the games of a shorter one.

        A batch has `paths` for the audit, and `table()` for what `winprob simulate -o` writes.
        """
        generator = np.random.default_rng(seed)
        size = max(BATCH_ROWS // self.steps, 1)
        for first in range(0, games, size):
            walks = np.zeros((min(size, games - first), self.steps + 1))
            generator.standard_normal((len(walks), self.steps)).cumsum(axis=1, out=walks[:, 1:])
            walks *= self.sigma * np.sqrt(MINUTES / self.steps)
            walks -= self.home_spread
            yield BrownianGames(self, f"brownian-{seed}-", first + 1, walks)


@dataclass(frozen=True)
class BrownianGames:
    process: BrownianProcess
    prefix: str
    first_number: int
    expected: Floats  # The expected final margin, by game and moment, from the tip to the buzzer.

    @cached_property
    def seconds(self) -> Floats:
        return np.arange(self.process.steps + 1) * REGULATION_S / self.process.steps

    @cached_property
    def home_won(self) -> Floats:
        return (self.expected[:, -1] > 0).astype(float)

    def margins(self) -> Floats:
        return self.expected + self.process.home_spread * (1 - self.seconds / REGULATION_S)

    def _z(self) -> Floats:
        """Φ⁻¹ of each forecast before the buzzer."""
        minutes_left = MINUTES - self.seconds[:-1] / 60
        z: Floats = self.expected[:, :-1] * (1 / (self.process.believed_sigma * np.sqrt(minutes_left)))
        return z

    def peaks(self) -> tuple[Floats, Floats]:
        """Each loser's peak, and each favourite's start. Φ rises, so it is needed only at those points."""
        z = self._z()
        return ndtr(np.where(self.home_won, -z.min(axis=1), z.max(axis=1))), ndtr(np.abs(z[:, 0]))

    @cached_property
    def paths(self) -> Paths:
        games, moments = self.expected.shape
        p = np.column_stack([ndtr(self._z()), self.home_won])
        period = np.maximum(np.ceil(self.seconds / PERIOD_S), 1).astype(np.int64)
        lengths = np.full(games, moments)
        return Paths(p.ravel(), np.tile(self.seconds, games), lengths, self.home_won, np.tile(period, games))

    def table(self) -> "pl.DataFrame":
        import polars as pl

        paths = self.paths
        assert paths.period is not None
        ids = pl.Series([f"{self.prefix}{self.first_number + game}" for game in range(len(paths))])
        return pl.DataFrame(
            {
                "game_id": ids.gather(paths.owner),
                "period": paths.period.astype(np.int32),
                "clock": (paths.period * PERIOD_S - paths.time).round(3),
                "margin": self.margins().ravel().round(3),
                "p_home": paths.p,
                "home_won": self.home_won.astype(np.int8)[paths.owner],
            }
        )

"""What is kept of a simulation as its games go by. It does not grow with their number."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from winprob.audit import Summary, peak_law
from winprob.audit.measuring import summarize_all
from winprob.audit.paths import Floats, Paths
from winprob.charts.games import SampleGame

if TYPE_CHECKING:
    import polars as pl

LEVELS = np.array([0.75, 0.9, 0.95, 0.99, 0.999])
SAMPLE_GAMES = 18
SAMPLE_ROWS = 600


class Games(Protocol):
    """A batch of simulated games."""

    @property
    def paths(self) -> Paths: ...
    @property
    def home_won(self) -> Floats: ...
    def margins(self) -> Floats: ...
    def peaks(self) -> tuple[Floats, Floats]: ...
    def table(self) -> "pl.DataFrame": ...


@dataclass
class Tally:
    is_audited: bool = False  # The audit costs several times as much as drawing the games.
    games: int = 0
    home_wins: int = 0
    above: Floats = field(default_factory=lambda: np.zeros(len(LEVELS)))
    expected_above: Floats = field(default_factory=lambda: np.zeros(len(LEVELS)))
    total: Summary = field(default_factory=Summary)
    sample: list[SampleGame] = field(default_factory=list)

    def add(self, batch: Games) -> None:
        peak, favourite = batch.peaks()
        self.games += len(peak)
        self.home_wins += int(batch.home_won.sum())
        self.above += (peak > LEVELS[:, None]).sum(axis=1)
        self.expected_above += (1 - peak_law(LEVELS[:, None], favourite)).sum(axis=1)
        if self.is_audited:
            self.total += summarize_all(batch.paths)[0]
            if len(self.sample) < SAMPLE_GAMES:
                self._keep_sample(batch.paths, batch.margins().ravel())

    def _keep_sample(self, paths: Paths, margins: Floats) -> None:
        for first, last in zip(paths.first[: SAMPLE_GAMES - len(self.sample)], paths.last, strict=False):
            rows = np.unique(np.linspace(first, last, SAMPLE_ROWS).round().astype(int))
            columns = (paths.time[rows] / 60, paths.p[rows], margins[rows])
            self.sample.append(SampleGame(*(column.round(3).tolist() for column in columns)))

    def figures(self) -> dict[str, Any]:
        """How often the loser's peak passed each level, beside the law for a continuous martingale."""
        shares, laws = (self.above / self.games).tolist(), (self.expected_above / self.games).tolist()
        peaks = [
            {
                "above": level,
                "share": share,
                "standard_error": math.sqrt(share * (1 - share) / self.games),
                "law": law,
            }
            for level, share, law in zip(LEVELS.tolist(), shares, laws, strict=True)
        ]
        return {"games": self.games, "home_win_share": self.home_wins / self.games, "losers_peaks": peaks}

"""What is kept of a series: a few hundred sums, which add to those of any other series.

The sums are fixed-point integers, so any order of adding and subtracting gives the very same total.
"""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from winprob.audit.bets import FAULTS
from winprob.audit.paths import Floats, Ints

STAGES = ("Q1", "Q2", "Q3", "Q4", "OT")
BINS = 20
LEVELS = (0.75, 0.9, 0.95, 0.99)
SELECTIONS = ("end of Q1", "end of Q2", "end of Q3", "above 90%", "above 95%", "above 99%", "new high")
POINTS = 1000  # Probabilities are tallied to the three places that anyone publishes.
RANKS = 10_000

FINE, COARSE = 2.0**-30, 2.0**-16


class Field(NamedTuple):
    shape: tuple[int, ...]
    unit: float = 1.0


# A group of forecasts is counted as: series, rows, rows that came true, Σ (a series' rows)². Beside it is Σp.
# The stored form relies on these places. A new field goes last; any other change needs a new VERSION.
FIELDS = {
    "bets": Field((len(FAULTS),), FINE),
    "series": Field(()),
    "finished": Field(()),
    "rows": Field(()),
    "wrongly_certain": Field(()),
    "movement": Field((5,), FINE),  # Moved, room, moved², moved × room, room².
    "scores": Field((len(STAGES) + 1, 2, 3), FINE),  # Brier and log loss: Σ, Σ series' mean, Σ its square.
    "scored": Field((len(STAGES) + 1, 4)),
    "bins": Field((len(STAGES) + 1, BINS, 4)),
    "bins_p": Field((len(STAGES) + 1, BINS), COARSE),
    "selections": Field((len(SELECTIONS), 4)),
    "selections_p": Field((len(SELECTIONS),), FINE),
    "crossings": Field((len(LEVELS), 4)),
    "crossings_p": Field((len(LEVELS),), FINE),
    "stage_ends": Field((4, BINS)),
    "forecasts": Field((2, POINTS + 1)),  # Rows by outcome and p.
    "favourites": Field((POINTS + 1,)),
    "peaks": Field((2, POINTS + 1)),  # Losers, then winners, by their peak before the end, rounded down.
    "peak_ranks": Field((RANKS,)),  # Losers by the chance, under the law, of a peak no higher than theirs.
    "games": Field(()),  # Finished series that have periods.
}
_ENDS = np.cumsum([math.prod(shape) for shape, _ in FIELDS.values()]).tolist()
SPANS = {name: slice(start, end) for name, start, end in zip(FIELDS, [0, *_ENDS], _ENDS, strict=False)}
SIZE: int = _ENDS[-1]

VERSION = 1
_ENTRY_BYTES = 10


@dataclass(frozen=True, eq=False, slots=True)
class Summary:
    """The sums that are not zero, and their places. `Summary()` is that of no series at all."""

    places: NDArray[np.uint16] = field(default_factory=lambda: np.zeros(0, np.uint16))
    sums: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of_vector(cls, vector: Ints) -> Self:
        places = (vector != 0).nonzero()[0]
        return cls(places.astype(np.uint16), vector[places])

    def __getitem__(self, name: str) -> Floats:
        """One of FIELDS, as an array of its shape."""
        span, (shape, unit) = SPANS[name], FIELDS[name]
        start, stop = self.places.searchsorted(np.array([span.start, span.stop], np.uint16))
        values = np.zeros(span.stop - span.start)
        values[self.places[start:stop] - span.start] = self.sums[start:stop] * unit
        return values.reshape(shape)

    @property
    def series(self) -> int:
        return int(self["series"])

    @property
    def bets(self) -> Floats:
        """The bits that each bet won. For one game, this is all that `drift` needs."""
        return self["bets"]

    def __add__(self, other: "Summary") -> "Summary":
        return total((self, other))

    def __neg__(self) -> "Summary":
        return Summary(self.places, -self.sums)

    def __sub__(self, other: "Summary") -> "Summary":
        return self + -other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Summary):
            return NotImplemented
        return np.array_equal(self.places, other.places) and np.array_equal(self.sums, other.sums)

    def __repr__(self) -> str:
        return f"<Summary of {self.series} series>"

    def to_bytes(self) -> bytes:
        """A version byte, then deflated: gaps between places and the sums, each a byte plane at a time."""
        gaps = self.places.astype("<u2")
        gaps[1:] -= self.places[:-1]
        planes = (
            part.view(np.uint8).reshape(-1, part.itemsize).T for part in (gaps, self.sums.astype("<i8"))
        )
        return bytes([VERSION]) + zlib.compress(b"".join(plane.tobytes() for plane in planes), 1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if stored[:1] != bytes([VERSION]):
            raise ValueError("this summary is damaged, or was stored by a later release")
        try:
            planes = np.frombuffer(zlib.decompress(stored[1:]), np.uint8).reshape(_ENTRY_BYTES, -1)
        except zlib.error as error:
            raise ValueError("this summary is damaged") from error
        places = np.add.accumulate(planes[:2].T.copy().view("<u2")[:, 0], dtype=np.uint16)
        known = places.searchsorted(np.uint16(SIZE))  # A later release may have added fields.
        return cls(places[:known], planes[2:].T.copy().view("<i8")[:known, 0])


def total(summaries: Iterable[Summary]) -> Summary:
    """The sum of some summaries. It is exact, so their order does not matter and `-` takes one out again.

    Example:
        >>> from winprob.audit import Paths, summarize_each
        >>> first, second = summarize_each(Paths.of([[0.5, 0.8], [0.6, 0.3]], outcomes=[True, False]))
        >>> total([first, second]) - second == first
        True
    """
    vector = np.zeros(SIZE, np.int64)
    for summary in summaries:
        np.add.at(vector, summary.places, summary.sums)
    return Summary.of_vector(vector)


def bet_results(summaries: Iterable[Summary]) -> Floats:
    """Each summary's `bets`, a row each."""
    return np.array([summary.bets for summary in summaries]).reshape(-1, len(FAULTS))

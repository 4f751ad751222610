"""Taking a long run of things a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    while some := list(islice(remaining, size)):
        yield some

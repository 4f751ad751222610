"""The wall clock that tests give to the services, and by which they stamp their own messages."""

import time

import pytest


class Clock:
    """It keeps real time until it is set. Then it all but stands still, however slow the machine."""

    now = None

    def __call__(self):
        if self.now is None:
            return time.time()
        self.now += 1e-5
        return self.now


CLOCK = Clock()


@pytest.fixture
def clock():
    """Stopped at the present. Add to `clock.now` to let time pass."""
    CLOCK.now = time.time()
    yield CLOCK
    CLOCK.now = None

import time

import pytest

from tests.gateway.receiving import receiver  # noqa: F401
from tests.gateway.serving import gateway_on


class Clock:
    """The wall clock of every service in the test. It all but stands still, however slow the machine."""

    def __init__(self):
        self.now = time.time()

    def __call__(self):
        self.now += 1e-5
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(time, "time", clock := Clock())
    return clock


@pytest.fixture
async def gateway(clock, stack):
    await stack.settle()
    async with gateway_on(stack.bus) as gateway:
        yield gateway

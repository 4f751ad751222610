import multiprocessing
import os
import subprocess
import sys
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import pytest

from tests.cli.workers import endless, ids, refused_elsewhere
from tests.needs import ROOT
from tests.stack import until
from winprob.errors import InputError
from winprob_services.cli import workers
from winprob_services.cli.workers import in_parallel


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    interval = sys.getswitchinterval()
    yield
    sys.setswitchinterval(interval)
    assert multiprocessing.active_children() == []


def test_parts_come_in_order_whoever_works_on_them():
    seen, elsewhere = [], 0
    with closing(in_parallel(ids, endless())) as parts:
        while elsewhere < 10:
            pid, some = next(parts)
            seen, elsewhere = seen + some, elsewhere + (pid != os.getpid())
    assert seen == [str(number) for number in range(len(seen))]


@pytest.mark.parametrize("count", [0, 3, 16, 40])
def test_a_short_job_is_whole_and_leaves_no_worker(count):
    parts = list(in_parallel(ids, islice(endless(), count)))
    assert parts
    assert [game_id for _, some in parts for game_id in some] == list(map(str, range(count)))


def test_a_workers_refusal_is_raised_here():
    with pytest.raises(InputError, match="not here"):
        list(in_parallel(partial(refused_elsewhere, os.getpid()), endless()))


def test_a_worker_ends_when_its_parent_is_killed():
    program = (
        "from tests.cli.workers import *; from winprob_services.cli import workers;"
        "workers._cores = lambda: 2; print_a_workers_id()"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, **pipes) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/status")
        assert "zombie" not in status.read_text()
        parent.kill()
    until(lambda: not status.exists() or "zombie" in status.read_text())

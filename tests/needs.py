"""What some tests need from outside the project: the real games and real programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("WINPROB_TEST_DATA", ROOT.parent / "shared" / "data"))


def _absent(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def real_data(name=""):
    """A path under the real data. Without the data the test skips, or in CI fails."""
    if not (DATA / name).exists():
        _absent(f"the real data is absent: {DATA / name}")
    return DATA / name


def program(name):
    """The path of an installed program. Without it the test skips, or in CI fails."""
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or _absent(f"{name} is not installed")


def command(*arguments):
    return [sys.executable, "-m", "winprob_services", *map(str, arguments)]


def winprob(*arguments, **options):
    """Run the command line as a user would."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)

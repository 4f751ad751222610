"""`python -m tests.pages.openapi FILE` saves the OpenAPI document that a real winprob serves."""

import sys
import tempfile
from pathlib import Path

from tests.stack import running

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running(data_dir=folder) as run:
        Path(sys.argv[1]).write_text(run.text("/openapi.json"), "utf-8")

import re
import shlex

import pytest

from tests.needs import ROOT, winprob

PAGE = (ROOT / "docs" / "auditing.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("example", blocks("python"), ids=["arrays", "election"])
def test_the_python_examples_run(example):
    exec(example, {})


def test_the_commands_print_what_the_page_shows(tmp_path):
    for line in blocks("sh")[0].splitlines():
        done = winprob(*shlex.split(line)[1:], cwd=tmp_path, check=True)
    assert done.stdout.startswith(blocks("text")[0])

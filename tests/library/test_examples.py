"""The examples in the library's docstrings and on its page."""

import doctest
import inspect
import re
from importlib import import_module

import pytest

import winprob
from tests.needs import ROOT

WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT / "shared").with_suffix("").parts).removesuffix(".__init__")
    for file in sorted((ROOT / "shared" / "winprob").rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]
PROGRAMS = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_worked_numbers_are_right(module):
    failed, attempted = doctest.testmod(import_module(module), verbose=False)
    assert attempted
    assert not failed


@pytest.mark.parametrize("package", [winprob, winprob.audit, winprob.models], ids=lambda each: each.__name__)
def test_every_exported_function_has_a_docstring(package):
    exported = [getattr(package, name) for name in package.__all__]
    assert [each.__name__ for each in exported if inspect.isfunction(each) and not each.__doc__] == []


@pytest.mark.filterwarnings("error")
def test_the_pages_programs_run(saved):
    assert PROGRAMS
    for program in PROGRAMS:
        exec(program, {})

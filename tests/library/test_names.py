"""What `import winprob` offers, and what it costs."""

import ast
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import winprob

MODULES = {"audit", "evaluate", "models", "simulate"}


def loaded_by(program):
    program += "\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return set(run.stdout.splitlines()[-1].split())


def test_the_import_loads_nothing_else():
    loaded = loaded_by("import winprob; dir(winprob)")
    assert not {"numpy", "msgspec", "polars", "scipy"} & loaded
    assert [name for name in loaded if name.startswith("winprob.")] == []


@pytest.mark.parametrize(
    "program",
    [
        "import winprob; winprob.calculate(winprob.load_model(), winprob.situation(period=4))",
        "from winprob_services.cli.main import app; app('calc --period 4', result_action='return_value')",
    ],
    ids=["call", "command"],
)
def test_a_calculation_loads_neither_polars_nor_scipy(program):
    loaded = loaded_by(program)
    assert "winprob.calculator" in loaded
    assert not {"polars", "scipy"} & loaded


def test_type_checkers_and_dir_see_the_names_that_a_program_gets():
    tree = ast.parse(Path(winprob.__file__).read_text("utf-8"))
    [typed] = [node.body for node in tree.body if isinstance(node, ast.If)]
    declared = {
        name.name: getattr(import_module(line.module), name.name) for line in typed for name in line.names
    }
    assert declared == {name: getattr(winprob, name) for name in winprob.__all__}
    assert set(declared) <= set(dir(winprob))


def test_an_unknown_name_is_an_error():
    with pytest.raises(AttributeError, match="no attribute 'scores'"):
        _ = winprob.scores


def test_no_module_can_take_a_calls_place():
    assert {module.name for module in pkgutil.iter_modules(winprob.__path__)} & {*winprob.__all__} == MODULES


@pytest.mark.parametrize("step", [1, -1], ids=["names first", "modules first"])
def test_the_modules_import_in_either_order(step):
    imports = [
        "from winprob import *",
        "import winprob.audit.frames, winprob.evaluate, winprob.simulate.possession",
    ]
    checks = [
        "from winprob.audit import audit",
        "from winprob.evaluate import evaluate",
        "assert winprob.audit.audit is audit and winprob.evaluate.evaluate is evaluate",
        "assert winprob.simulate.possession.simulate_games is simulate_games and callable(winprob.score)",
    ]
    assert "winprob.calls" in loaded_by("\n".join(imports[::step] + checks))

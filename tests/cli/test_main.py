import tomllib

from tests.needs import ROOT, winprob


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert winprob("--version").stdout.strip() == project["version"]

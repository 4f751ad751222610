"""The README and the manual say what is so."""

import re
import shlex
from itertools import dropwhile

import pytest

from tests.needs import ROOT, winprob
from winprob_services.cli.main import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CHANGELOG = ROOT / "CHANGELOG.md"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text("utf-8")
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    shell = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    for words in (shlex.split(line, comments=True) for line in re.findall(r"(?im)^winprob.*", shell)):
        command = list(dropwhile(lambda word: word.startswith("WINPROB_"), words))
        if command[:1] == ["winprob"]:
            app.parse_args(command[1:], exit_on_error=False)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_option_of_run_is_in_the_settings_with_its_default():
    tables = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("settings.md", "alerts.md"))
    options = re.findall(
        r"^│ (--[a-z.-]+) (.*)",
        winprob("run", "--help", env={"COLUMNS": "400", "PYTHONUTF8": "1"}).stdout,
        re.MULTILINE,
    )
    assert len(options) > 30
    for option, description in options:
        default = "".join(re.findall(r"\[default: ([\d.]+?)(?:\.0)?\]", description))
        assert re.search(rf"^\|.*`{option}`[ |]*{default}", tables, re.MULTILINE), option


def test_the_readmes_calculation_prints_what_it_shows():
    [(line, shown)] = re.findall(
        r"^\$ winprob (calc .*)\n((?:[^`$].*\n)+)", PAGES[0].read_text("utf-8"), re.MULTILINE
    )
    assert winprob(*shlex.split(line)).stdout == shown

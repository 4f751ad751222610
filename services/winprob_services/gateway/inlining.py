"""A page with its style sheets and scripts inside it, so that it comes in one round trip and not ten.

The scripts are ordinary modules. They are joined here because using a bundler would take Node and a build.
"""

import posixpath
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

_SHEET = re.compile(r'\s*<link rel="stylesheet" href="(static/[^"]+)">')
_SCRIPT = re.compile(r'\s*<script type="module" src="(static/[^"]+)"></script>')
_CSS_IMPORT = re.compile(r'@import (?:url\()?"([^"]+)"\)?;')
_CSS_URL = re.compile(r'url\("?([\w./-]+)"?\)')
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) ([\w$]+))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export)\b.*|\bimport(?:\(|\.meta).*", re.MULTILINE)
_COMMENT_LINES = re.compile(r"^ *(?://.*|/\*(?:[^*]|\*(?!/))*\*/)\n", re.MULTILINE)


class Inlined(NamedTuple):
    """The sources are what a Content-Security-Policy must list to allow the script and the style."""

    html: str
    script_source: str
    style_source: str


def inline(html: str, root: Path) -> Inlined:
    """`root` is the folder that the page's addresses start from."""
    style = "".join(_sheet(root, path) for path in _SHEET.findall(html))
    script = joined(root, _SCRIPT.findall(html))
    bare = _SCRIPT.sub("", _SHEET.sub("", html))
    head = f'<style>{style}</style>\n<script type="module">{script}</script>\n</head>'
    return Inlined(bare.replace("</head>", head, 1), _source(script), _source(style))


def joined(root: Path, entries: list[str]) -> str:
    """One module that runs these and all that they import, each once, in a scope of its own."""
    scopes: dict[str, str] = {}

    def add(path: str, importers: tuple[str, ...]) -> None:
        if path in importers:
            raise ValueError(f"{path} imports itself, by way of {importers[-1]}")
        if path not in scopes:
            text = _read(root, path)
            for _, target in _IMPORT.findall(text):
                add(_beside(path, target), (*importers, path))
            scopes[path] = _scope(path, text)

    for entry in entries:
        add(entry, ())
    return "".join(["const MODULES = {};\n", *scopes.values()]).replace("</script", r"<\/script")


def _scope(path: str, text: str) -> str:
    def take(found: re.Match[str]) -> str:
        names, target = found.groups()
        return f'const {names.replace(" as ", ": ")} = MODULES["{_beside(path, target)}"];' if names else ""

    body = _EXPORT.sub("", _IMPORT.sub(take, text))
    body = body.replace("import.meta.url", f'new URL("{path}", location.href)')
    if other := _OTHER_FORM.search(body):
        raise ValueError(f"{path} may only import by name, and export a const, class or function: {other[0]}")
    exports = ", ".join(_EXPORT.findall(text))
    return f'MODULES["{path}"] = await (async () => {{\n{body}return {{ {exports} }};\n}})();\n'


def _sheet(root: Path, path: str) -> str:
    text = _CSS_IMPORT.sub(r'@import "\1";', _read(root, path))
    text = _CSS_URL.sub(lambda found: f'url("{_beside(path, found[1])}")', text)
    return _CSS_IMPORT.sub(lambda found: _sheet(root, _beside(path, found[1])), text)


def _read(root: Path, path: str) -> str:
    return _COMMENT_LINES.sub("", (root / path).read_text("utf-8"))


def _beside(path: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))


def _source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

"""A theme's font, for drawing on the server."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import ImageFont
from PIL.ImageFont import FreeTypeFont

FONTS = Path(__file__).parents[1] / "static" / "fonts"

_NO_CHARACTER = "\U0010ffff"
_PROBE_SIZE = 20


class Typeface:
    """A FreeType font is not safe between threads, so each picture has its own."""

    def __init__(self, name: str, upload: bytes = b"") -> None:
        self._name, self._upload = name, upload
        self._fonts: dict[tuple[str, int, bool], FreeTypeFont] = {}
        self._covers: dict[str, bool] = {}

    def font(self, text: str, size: int, bold: bool) -> FreeTypeFont:
        """The shipped sans takes over a text that has any letter that the theme's font lacks."""
        if self._name not in ("", "sans") and text not in self._covers:
            self._covers[text] = has_glyphs(self._load(self._name, _PROBE_SIZE, bold), text)
        return self._load(self._name if self._covers.get(text) else "sans", size, bold)

    def writable(self, text: str) -> str:
        """Without the characters that neither font has, such as emoji, which would be drawn as boxes."""
        if text.isascii() and text.isprintable():
            return text
        words = " ".join(text.split())
        lacking = {one for one in set(words) if not has_glyphs(self.font(one, _PROBE_SIZE, True), one)}
        return "".join(one for one in words if one not in lacking).strip()

    def _load(self, name: str, size: int, bold: bool) -> FreeTypeFont:
        if (key := (name, size, bold)) not in self._fonts:
            condensed = f"RobotoCondensed-{'Bold' if bold else 'Regular'}.ttf"
            shipped = FONTS / (condensed if name == "condensed" else "Inter.ttf")
            self._fonts[key] = font = ImageFont.truetype(
                BytesIO(self._upload) if name == "uploaded" else shipped, size
            )
            with suppress(OSError, ValueError):  # It is not variable, or has no such weight.
                font.set_variation_by_name("Bold" if bold else "Medium")
        return self._fonts[key]


def has_glyphs(font: FreeTypeFont, text: str) -> bool:
    missing = bytes(font.getmask(_NO_CHARACTER))
    return all(bytes(font.getmask(character)) != missing for character in set(text) - {" "})

"""Drawing with Pillow: text that is made to fit, smooth shapes and pictures."""

from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from winprob_services.gateway.branding.fonts import Typeface

FINE = 3  # Pillow's shapes have hard edges, so they are drawn this much larger and then reduced.

Align = Literal["left", "centre", "right"]

_SMALLEST = 17
_SHRINK = 0.92
_LEADING = 1.2
_ALONG = {"left": 0, "centre": 0.5, "right": 1}


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def strip(self, down: int, height: int) -> "Box":
        return Box(self.left, self.top + down, self.right, self.top + down + height)

    def inset(self, left: int = 0, right: int = 0) -> "Box":
        return Box(self.left + left, self.top, self.right - right, self.bottom)

    @classmethod
    def around(cls, x: float, y: float, radius: int) -> "Box":
        return cls(round(x) - radius, round(y) - radius, round(x) + radius, round(y) + radius)


class Canvas:
    def __init__(self, size: tuple[int, int], ground: str, typeface: Typeface) -> None:
        self.image = Image.new("RGB", size, ground)
        self.typeface = typeface
        self._draw = ImageDraw.Draw(self.image)

    def width(self, text: str, size: int) -> int:
        """In bold."""
        return round(self.typeface.font(text, size, bold=True).getlength(text)) + 1

    def text(
        self, text: str, box: Box, size: int, colour: str, align: Align = "left", bold: bool = True
    ) -> int:
        """Write it in the middle of the box's height, and return the width that it took."""
        font, lines = self.fit(self.typeface.writable(text), box, size, bold)
        step, capital = font.size * _LEADING, -font.getbbox("H", anchor="ls")[1]
        baseline = box.top + (box.height - step * (len(lines) - 1) + capital) / 2
        widths = [font.getlength(line) for line in lines]
        for index, (line, width) in enumerate(zip(lines, widths, strict=True)):
            left = box.left + _ALONG[align] * (box.width - width)
            self._draw.text((round(left), round(baseline + index * step)), line, colour, font, anchor="ls")
        return round(max(widths, default=0))

    def fit(self, text: str, box: Box, size: int, bold: bool) -> tuple[FreeTypeFont, list[str]]:
        """Text takes more lines and gets smaller. Only when it would be too small to read is it cut."""
        while True:
            font = self.typeface.font(text, size, bold)
            lines, room = _wrapped(text, font, box.width), max(int(box.height / (size * _LEADING)), 1)
            if len(lines) <= room and all(font.getlength(line) <= box.width for line in lines):
                return font, lines
            if size <= _SMALLEST:
                kept = [*lines[: room - 1], " ".join(lines[room - 1 :])]
                return font, [_cut(line, font, box.width) for line in kept if line]
            size = max(int(size * _SHRINK), _SMALLEST)

    def fill(self, box: Box, colour: str) -> None:
        self.image.paste(colour, box)

    def pill(self, box: Box, colour: str, radius: int) -> None:
        with self.mask(box, colour) as draw:
            draw.rounded_rectangle((0, 0, box.width * FINE - 1, box.height * FINE - 1), radius * FINE, 255)

    def disc(self, x: float, y: float, radius: int, colour: str) -> None:
        self.pill(Box.around(x, y, radius), colour, radius)

    @contextmanager
    def mask(self, box: Box, colour: str) -> Iterator[ImageDraw.ImageDraw]:
        """Paint the box through what is drawn here, which is FINE times its size."""
        mask = Image.new("L", (box.width * FINE, box.height * FINE))
        yield ImageDraw.Draw(mask)
        self.image.paste(colour, box, mask.reduce(FINE))

    def picture(self, png: bytes, box: Box, align: Align) -> int:
        """As large as fits. Return the width that it took."""
        whole = Image.open(BytesIO(png))
        scale = min(box.width / whole.width, box.height / whole.height)
        picture = whole.resize((max(round(whole.width * scale), 1), max(round(whole.height * scale), 1)))
        left = box.left + round(_ALONG[align] * (box.width - picture.width))
        self.image.paste(picture, (left, box.top + (box.height - picture.height) // 2), picture)
        return picture.width


def _wrapped(text: str, font: FreeTypeFont, width: int) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and font.getlength(longer := f"{lines[-1]} {word}") <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines


def _cut(line: str, font: FreeTypeFont, width: int) -> str:
    if font.getlength(line) <= width:
        return line
    kept = bisect(range(len(line)), float(width), key=lambda length: font.getlength(f"{line[:length]}…")) - 1
    return f"{line[: max(kept, 0)].rstrip()}…"

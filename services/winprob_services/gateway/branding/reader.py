"""The program that `uploads` runs: an upload comes on its input, and the file to keep goes to its output.

If it exits with EX_DATAERR, the output says why the file is refused.
Only pixels are kept of a picture, so none of its scripts, links or metadata can reach a page.
"""

import os
import re
import resource
import sys
from contextlib import suppress
from io import BytesIO
from xml.etree import ElementTree

from PIL import Image, ImageFont, ImageOps, UnidentifiedImageError
from resvg_py import svg_to_bytes

from winprob.errors import InputError
from winprob_services.gateway.branding.fonts import FONTS, has_glyphs
from winprob_services.gateway.branding.pictures import png_of

MAX_MEGAPIXELS = 64
MAX_FONT_MIB = 2
KEPT_SIZE = (960, 480)

_MEMORY_BYTES = 2 * 2**30
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF")
_SVG_PIXELS = 2000
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_WITHIN_THE_FILE = re.compile(r"#|data:(image|img)/(png|jpe?g|webp|gif)[;,]")
_FONT_SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO", b"wOFF", b"wOF2")


def read_picture(upload: bytes) -> bytes:
    """Upright, without its transparent margins, and no larger than is ever shown."""
    Image.MAX_IMAGE_PIXELS = None  # Ours is checked before any are decoded.
    try:
        opened = Image.open(BytesIO(upload), formats=_FORMATS)
    except UnidentifiedImageError:
        opened = Image.open(BytesIO(_drawn(upload)))
    if opened.width * opened.height > MAX_MEGAPIXELS * 10**6:
        size = f"{opened.width:,} by {opened.height:,} pixels"
        raise InputError(f"the picture is {size}, and the limit is {MAX_MEGAPIXELS} million in all")
    opened.draft(None, KEPT_SIZE)
    picture = ImageOps.exif_transpose(opened)
    if picture.mode == "I;16":  # Converting it would make all but the darkest greys white.
        picture = picture.point(lambda level: level / 257)
    picture = picture.convert("RGBA")
    if not (visible := picture.getbbox()):
        raise InputError("the picture is wholly transparent")
    picture = picture.crop(visible)
    picture.thumbnail(KEPT_SIZE, Image.Resampling.LANCZOS)
    picture.info.clear()
    return png_of(picture)


def _drawn(svg: bytes) -> bytes:
    try:
        root = ElementTree.fromstring(svg.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError):
        root = None
    if root is None or root.tag not in ("svg", f"{{{_SVG_NAMESPACE}}}svg"):
        raise InputError("this is not a PNG, JPEG, WebP or SVG picture")
    for element in root.iter():
        for name, address in element.items():
            # The renderer would open a file on this machine.
            is_link = name.endswith("href") and element.tag.rpartition("}")[2] != "a"
            if is_link and not _WITHIN_THE_FILE.match(address.strip()):
                raise InputError("the SVG needs another file: embed its images, or save it as a PNG")
    ElementTree.register_namespace("", _SVG_NAMESPACE)
    return svg_to_bytes(
        ElementTree.tostring(root, encoding="unicode"),
        width=_SVG_PIXELS,
        height=_SVG_PIXELS,
        dpi=96,
        font_dirs=[str(FONTS)],
        font_family="Inter",
        serif_family="Inter",  # It stands in for any font that the machine lacks.
        sans_serif_family="Inter",
    )


def read_font(upload: bytes) -> bytes:
    if not upload.startswith(_FONT_SIGNATURES):
        raise InputError("this is not a TTF, OTF, WOFF or WOFF2 font")
    if len(upload) > MAX_FONT_MIB * 2**20:
        raise InputError(f"the font is {len(upload) / 2**20:.1f} MiB, and the limit is {MAX_FONT_MIB}")
    if not has_glyphs(ImageFont.truetype(BytesIO(upload), 20), "0123456789"):
        raise InputError("the font has no figures, so it cannot show a score")
    return upload


def main(part: str) -> int:
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    try:
        sys.stdout.buffer.write((read_font if part == "font" else read_picture)(sys.stdin.buffer.read()))
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        return os.EX_DATAERR
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

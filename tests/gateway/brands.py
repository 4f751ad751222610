"""Logos as schools have them, and short ways to send a theme."""

import json
from io import BytesIO

from PIL import Image

from tests.gateway.serving import OPERATOR
from winprob_services.gateway.branding.fonts import FONTS

RED, GOLD = (220, 30, 40), (255, 199, 44)
FONT = (FONTS / "RobotoCondensed-Bold.ttf").read_bytes()


def saved(picture, kind="PNG", **options):
    picture.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def patch(colour, size=(120, 60), kind="PNG"):
    return saved(Image.new("RGB", size, colour), kind)


def svg(content, size='viewBox="0 0 200 100"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {namespaces} {size}>{content}</svg>".encode()


def opened(png):
    return Image.open(BytesIO(png), formats=["PNG"])


async def send(gateway, method, path, status=200, **body):
    response = await gateway.reply(f"themes/{path}", OPERATOR, method, **body)
    assert response.status == status, response.body
    return json.loads(response.body)


async def edit(gateway, name, status=200, **parts):
    return await send(gateway, "POST", name, status, json=parts)


async def upload(gateway, path, file, status=200):
    return await send(gateway, "PUT", path, status, data=BytesIO(file))

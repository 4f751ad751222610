"""Reading an upload in a process of its own, so that no file can stall or crash the gateway."""

import asyncio
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE

from winprob.errors import InputError
from winprob_services.gateway.branding.themes import Part

READING_S = 20.0


async def read_upload(part: Part, upload: bytes) -> bytes:
    """The file to keep: a PNG of any picture, or a font as it came."""
    if not upload:
        raise InputError("the file is empty")
    command = (sys.executable, "-P", "-m", f"{__package__}.reader", part)
    reader = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        written, _ = await asyncio.wait_for(reader.communicate(upload), READING_S)
    except TimeoutError:
        raise InputError(f"the file took over {READING_S:g} seconds to read: save it as a PNG") from None
    finally:
        if reader.returncode is None:
            reader.kill()
            await reader.wait()
    if reader.returncode == os.EX_DATAERR:
        raise InputError(written.decode())
    if reader.returncode:
        raise InputError("the file is damaged, or too intricate to read")
    return written

"""No route ignores a parameter, or a `delay` that did nothing would give a game away."""

from collections.abc import Iterable
from weakref import WeakSet

from aiohttp import web
from aiohttp.typedefs import Handler

from winprob.errors import InputError

EVERYWHERE = ("token", "_")  # The second is how jQuery and others defeat caches.

_READERS: WeakSet[Handler] = WeakSet()


def reads_its_query(handler: Handler) -> Handler:
    """Mark a handler that refuses unknown parameters itself. Any other takes none."""
    _READERS.add(handler)
    return handler


def refuse_unread_parameters(request: web.Request) -> None:
    if request.query_string and request.match_info.handler not in _READERS:
        for name in request.query:
            if name not in EVERYWHERE:
                raise unknown_parameter(name, ())


def unknown_parameter(name: str, known: Iterable[str]) -> InputError:
    return InputError(f"no parameter {name[:40]!r} here: there are {', '.join(known) or 'none'}")

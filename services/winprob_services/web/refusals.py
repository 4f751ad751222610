"""How an error is told: to the client as a status and a message, and to the log without any token."""

import logging

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from winprob.errors import FieldError, InputError
from winprob_services.bus.connection import BUS_ERRORS
from winprob_services.bus.publish import Busy

log = logging.getLogger(__name__)

RETRY_SOON = {"Retry-After": "1"}


class Refusal(Exception):
    """Raise it in a handler to answer with this status and `{"error": message}`."""

    def __init__(self, status: int, message: str | FieldError, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = {"fields": message.fields} if isinstance(message, FieldError) else {}
        self.status = status
        self.headers = headers

    def response(self) -> web.Response:
        response = web.json_response(
            {"error": str(self), **self.fields}, status=self.status, headers=self.headers
        )
        if self.status in (408, 429, 503):
            response.force_close()
        return response


def refusal_for(error: Exception, request: web.Request) -> Refusal:
    match error:
        case Refusal():
            return error
        case FieldError():
            return Refusal(400, error)
        case InputError() | msgspec.DecodeError():
            return Refusal(400, str(error))
        case web.HTTPMethodNotAllowed():
            allowed = error.headers["Allow"]
            return Refusal(405, f"this address takes only {allowed}", {"Allow": allowed})
        case web.HTTPException():
            return Refusal(error.status, (error.text or "").removeprefix(f"{error.status}: "))
        case Busy():
            return Refusal(503, str(error), RETRY_SOON)
    if isinstance(error, BUS_ERRORS):
        return Refusal(503, "Redis is unavailable", RETRY_SOON)
    log.error("%s %s failed", request.method, request.path, exc_info=error)
    return Refusal(500, "something went wrong; the service's log has the cause")


def _quotes_no_request(record: logging.LogRecord) -> bool:
    """aiohttp logs the text of a request that it cannot parse, and with it any token."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)


def keep_tokens_out_of_logs() -> None:
    log.addFilter(_quotes_no_request)
    logging.getLogger("aiohttp.websocket").disabled = True  # Its one warning quotes a client's header.

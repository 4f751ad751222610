"""What the monitor keeps of finished games for calibration."""

import datetime
from typing import Any, Literal, cast

from msgspec import Struct, json, msgpack

from winprob.alerts.alert import AlertKind
from winprob.game.details import Origin, SeasonType

ROLLING_GAMES = 200

Pool = Literal["real", "preseason", "simulated"]


def pool_of(origin: Origin, season_type: SeasonType | None) -> Pool:
    if origin == "simulated":
        return "simulated"
    return "preseason" if season_type == "preseason" else "real"


def book_of(pool: Pool, forecaster: str) -> str:
    """The name under which one forecaster's results in one pool are kept."""
    return f"{pool}/{forecaster}"


def split_book(book: str) -> tuple[Pool, str]:
    """The pool and the forecaster that `book_of` joined."""
    pool, _, forecaster = book.partition("/")
    return cast(Pool, pool), forecaster


class Result(Struct, array_like=True, gc=False):
    """One forecaster's summary of one finished game, with what it can be sliced by. MessagePack."""

    game_id: str
    forecaster: str
    pool: Pool
    start: float
    date: datetime.date | None
    home: str | None
    away: str | None
    season_type: SeasonType | None
    model_version: str | None
    summary: bytes
    counted_at: float = 0.0
    alerted: tuple[AlertKind, ...] = ()

    @property
    def book(self) -> str:
        return book_of(self.pool, self.forecaster)


class Standing(Struct):
    """A forecaster's calibration so far: the audit's `figures` for all its games and for the latest."""

    pool: Pool
    forecaster: str
    all_time: dict[str, Any]
    rolling: dict[str, Any]
    drifting: bool
    drift_alert: str | None = None  # The id of the alert, while it is.


decode_result = msgpack.Decoder(Result).decode
decode_standing = json.Decoder(Standing).decode

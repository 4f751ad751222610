"""stats.nba.com's PlayByPlayV2, as a table or as the endpoint's JSON."""

from typing import Any

import polars as pl
from msgspec import Struct

from winprob.errors import InputError
from winprob.feeds.documents import shaped
from winprob.feeds.nba import conventions as nba
from winprob.feeds.play_tables import (
    TableFormat,
    checked_score,
    game_dates,
    optional_integers,
    optional_text,
    periods_and_clocks,
)
from winprob.feeds.players import nba_ids, players_where
from winprob.game.plays import Foul, Kind
from winprob.game.rules import Rules
from winprob.tables import Table

MADE, MISSED, FREE_THROW, REBOUND, TURNOVER, FOUL = range(1, 7)
SUBSTITUTION, TIMEOUT, JUMP_BALL, PERIOD_START, PERIOD_END = 8, 9, 10, 12, 13
KINDS: dict[int, Kind] = {
    MADE: "shot",
    MISSED: "shot",
    FREE_THROW: "free_throw",
    REBOUND: "rebound",
    TURNOVER: "turnover",
    FOUL: "foul",
    SUBSTITUTION: "substitution",
    TIMEOUT: "timeout",
    JUMP_BALL: "jump_ball",
    PERIOD_START: "period_start",
    PERIOD_END: "period_end",
}
# By EVENTMSGACTIONTYPE. A foul that is not here is personal.
FOULS: dict[int, Foul] = {
    **dict.fromkeys((2, 29), "shooting"),
    3: "loose_ball",
    **dict.fromkeys((4, 26), "offensive"),
    **dict.fromkeys((5, 6), "away_from_play"),
    9: "clear_path",
    **dict.fromkeys((10, 16), "double"),
    **dict.fromkeys((11, 12, 13, 17, 18, 19, 25, 30, 32, 33), "technical"),
    **dict.fromkeys((14, 15), "flagrant"),
    31: "take",
}
FREE_THROWS: dict[int, tuple[int, int, Foul | None]] = {
    10: (1, 1, None),
    11: (1, 2, None),
    12: (2, 2, None),
    13: (1, 3, None),
    14: (2, 3, None),
    15: (3, 3, None),
    16: (1, 1, "technical"),
    18: (1, 2, "flagrant"),
    19: (2, 2, "flagrant"),
    20: (1, 1, "flagrant"),
    21: (1, 2, "technical"),
    22: (2, 2, "technical"),
    25: (1, 2, "clear_path"),
    26: (2, 2, "clear_path"),
    27: (1, 3, "flagrant"),
    28: (2, 3, "flagrant"),
    29: (3, 3, "flagrant"),
}
# By PERSON1TYPE: a team, one of its players, or one of its coaches.
SIDES = {2: "home", 3: "away", 4: "home", 5: "away", 6: "home", 7: "away"}
PLAYERS = (4, 5)
CHALLENGE = 7  # A timeout's EVENTMSGACTIONTYPE.


class _ResultSet(Struct, rename="camel"):
    headers: list[str]
    row_set: list[list[str | int | float | None]]


def table_of(document: dict[str, Any], name: str) -> Table:
    """The endpoint's rows as a table."""
    result = shaped(document["resultSets"][0], _ResultSet)
    for place, row in enumerate(result.row_set, 1):
        if len(row) != len(result.headers):
            raise InputError(f"row {place} has {len(row)} values under {len(result.headers)} headers")
    columns = {
        header: [None if row[place] is None else str(row[place]) for row in result.row_set]
        for place, header in enumerate(result.headers)
        if header in FORMAT.required + FORMAT.optional
    }
    return Table.of(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), name)


def _translate(table: Table, games: pl.Series, rules: Rules) -> pl.DataFrame:
    period, clock = periods_and_clocks(table, "PERIOD", "PCTIMESTRING", rules)
    stated = optional_text(table, "SCORE")
    away, home = stated.str.extract_groups(r"^(\d{1,9}) *[-–] *(\d{1,9})$").struct.unnest().cast(pl.Int64)
    if home.null_count() > stated.null_count():
        # A spreadsheet turns 2 - 4 into a date. The plays still add up, so only that statement is lost.
        is_date = stated.str.contains(r"^\d+[-/ ][A-Za-z]{3}|^[A-Za-z]{3}[-/ ]\d+$|^\d+[-/.]\d+[-/.]\d+$")
        table.refuse("SCORE", home.is_null() & ~is_date, "which is not a score like 98 - 102")
    rows = pl.DataFrame(
        {
            "number": table.integers("EVENTNUM", required=True),
            "event": table.integers("EVENTMSGTYPE", required=True),
            "action": table.integers("EVENTMSGACTIONTYPE"),
            "period": period,
            "clock": clock,
            "home_score": checked_score(table, "SCORE", home),
            "away_score": checked_score(table, "SCORE", away),
            "home_text": table.text("HOMEDESCRIPTION"),
            "away_text": table.text("VISITORDESCRIPTION"),
            "neutral_text": optional_text(table, "NEUTRALDESCRIPTION"),
            "actor": optional_integers(table, "PERSON1TYPE"),
            "receiver": optional_integers(table, "PERSON3TYPE"),
            "player": optional_text(table, "PLAYER1_NAME"),
            "team_name": optional_text(table, "PLAYER1_TEAM_ABBREVIATION"),
            **{f"id_{n}": nba_ids(table, f"PLAYER{n}_ID") for n in (1, 2, 3)},
            **{f"name_{n}": optional_text(table, f"PLAYER{n}_NAME") for n in (2, 3)},
            "time_of_day": optional_text(table, "WCTIMESTRING"),
            **game_dates(table),
        }
    )
    event, action, team, text = pl.col("event"), pl.col("action"), pl.col("team"), pl.col("text")
    home_text, away_text = pl.col("home_text"), pl.col("away_text")
    is_jump, is_free_throw = event == JUMP_BALL, event == FREE_THROW

    def free_throw(part: int, default: int | None) -> pl.Expr:
        values = {code: fields[part] for code, fields in FREE_THROWS.items() if fields[part]}
        return pl.when(is_free_throw).then(action.replace_strict(values, default=default)).otherwise(default)

    def acted(description: pl.Expr) -> pl.Expr:
        unplaced = pl.when(~pl.col("actor").is_in(list(SIDES)).fill_null(False)).then(description)
        return ~unplaced.str.contains(r"(?i)\s(STEAL|BLOCK)\s\(\d")

    described = pl.when(acted(home_text)).then(pl.lit("home")).when(acted(away_text)).then(pl.lit("away"))
    value = (
        pl.when(is_free_throw)
        .then(1)
        .when(event <= MISSED)
        .then(2 + text.str.contains("(?i)3PT").fill_null(False))
    ).fill_null(0)
    scored = (event == MADE) | (is_free_throw & ~text.str.contains(r"(?i)^MISS\b"))
    return (
        rows.lazy()
        .with_columns(
            team=pl.when(is_jump)
            .then(pl.col("receiver").replace_strict(SIDES, default=None))
            .otherwise(pl.col("actor").replace_strict(SIDES, default=described))
        )
        .with_columns(
            text=pl.coalesce(pl.when(team == "away").then(away_text), home_text, away_text, "neutral_text")
        )
        .with_columns(
            pl.when(~is_jump).then(pl.col("player", "team_name")),
            kind=event.replace_strict(KINDS, default="other"),
            value=value,
            points=pl.when(scored).then(value).otherwise(0),
            foul=pl.when(event == FOUL)
            .then(action.replace_strict(FOULS, default="personal"))
            .otherwise(free_throw(2, None)),
            attempt=free_throw(0, 0),
            attempts=free_throw(1, 0),
            stolen=(event == TURNOVER) & home_text.is_not_null() & away_text.is_not_null(),
            challenge=((event == TIMEOUT) & (action == CHALLENGE)).fill_null(False),
            **_players(),
        )
        .collect()
    )


def _players() -> dict[str, pl.Expr]:
    event, first, second = pl.col("event"), pl.col("id_1"), (pl.col("name_2"), pl.col("id_2"))
    # PLAYER1_ID can also be a team's or an official's.
    is_player = pl.col("actor").is_in(PLAYERS).fill_null(pl.col("team_name").is_not_null())
    # A double foul names both offenders, and nobody draws a technical.
    is_drawn = ~pl.col("action").is_in([code for code in FOULS if FOULS[code] in ("double", "technical")])
    return {
        "player_id": pl.when(is_player & (event != JUMP_BALL)).then(first).cast(pl.String),
        "assisted_by": players_where(event == MADE, *second),
        "blocked_by": players_where(event == MISSED, pl.col("name_3"), pl.col("id_3")),
        "stolen_by": players_where(event == TURNOVER, *second),
        "fouled": players_where((event == FOUL) & is_drawn, *second),
        "entering": players_where(event == SUBSTITUTION, *second),
        "leaving": players_where(event == SUBSTITUTION, pl.col("player"), first),
    }


FORMAT = TableFormat(
    "PlayByPlayV2",
    required=(
        *("GAME_ID", "EVENTMSGTYPE", "EVENTNUM", "EVENTMSGACTIONTYPE", "PERIOD", "PCTIMESTRING"),
        *("HOMEDESCRIPTION", "VISITORDESCRIPTION"),
    ),
    optional=(
        *("NEUTRALDESCRIPTION", "SCORE", "PERSON1TYPE", "PERSON3TYPE"),
        *("PLAYER1_NAME", "PLAYER1_TEAM_ABBREVIATION", "WCTIMESTRING", "GAME_DATE"),
        *("PLAYER1_ID", "PLAYER2_ID", "PLAYER2_NAME", "PLAYER3_ID", "PLAYER3_NAME"),
    ),
    translate=_translate,
    game_id=nba.game_id,
    league=nba.league_of,
    season_type=nba.season_type,
)

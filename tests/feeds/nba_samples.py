"""One short made-up game, Miami at Detroit, in each of the NBA's formats. Detroit wins 3 to 2."""

import polars as pl

from winprob.feeds.files.games import read_games

DETROIT, MIAMI = 1610612765, 1610612748
GAME = "0022400002"

V2_COLUMNS = (
    *(
        "EVENTMSGTYPE",
        "EVENTMSGACTIONTYPE",
        "PERIOD",
        "PCTIMESTRING",
        "HOMEDESCRIPTION",
        "VISITORDESCRIPTION",
    ),
    *("SCORE", "PERSON1TYPE", "PERSON3TYPE", "PLAYER1_NAME", "PLAYER1_TEAM_ABBREVIATION"),
)
V2_ROWS = [
    (12, 0, 1, "12:00", None, None, None, 0, 0, None, None),
    (10, 0, 1, "12:00", "Jump Ball Ames vs. Bell: Tip to Cole", None, None, 4, 5, "Al Ames", "DET"),
    (5, 1, 1, "11:43", "Ames STEAL (1 STL)", "Bell Bad Pass Turnover", None, 5, 0, "Bo Bell", "MIA"),
    (2, 1, 1, "11:20", "MISS Ames 3PT Jump Shot", "Bell BLOCK (1 BLK)", None, 4, 5, "Al Ames", "DET"),
    (4, 0, 1, "11:18", None, "Heat Rebound", None, 3, 0, None, None),
    (6, 14, 1, "11:00", "Ames FLAGRANT.FOUL.TYPE1", None, None, 4, 1, "Al Ames", "DET"),
    (3, 18, 1, "11:00", None, "MISS Bell Free Throw Flagrant 1 of 2", None, 5, 0, "Bo Bell", "MIA"),
    (3, 19, 1, "11:00", None, "MISS Bell Free Throw Flagrant 2 of 2", None, 5, 0, "Bo Bell", "MIA"),
    (1, 1, 4, "0:30", None, "Bell Layup (2 PTS)", "2 - 0", 5, 0, "Bo Bell", "MIA"),
    (8, 0, 4, "0:30", "SUB: Dunn FOR Eddy", None, None, 4, 0, "Ed Eddy", "DET"),
    (1, 1, 4, "0:01", "Ames 3PT Jump Shot (3 PTS)", None, "2 - 3", 4, 0, "Al Ames", "DET"),
    (13, 0, 4, "0:00", None, None, "2 - 3", 0, 0, None, None),
]


def v2_table(*game_ids):
    rows = [(game, number, *row) for game in game_ids or [GAME] for number, row in enumerate(V2_ROWS, 1)]
    return pl.DataFrame(rows, schema=("GAME_ID", "EVENTNUM", *V2_COLUMNS), orient="row")


def action(number, period, clock, action_type, team, home, away, description, **fields):
    return {
        "actionNumber": number,
        "period": period,
        "clock": f"PT{int(clock // 60):02}M{clock % 60:05.2f}S",
        "actionType": action_type,
        "teamId": team,
        "scoreHome": str(home),
        "scoreAway": str(away),
        "description": description,
        "shotResult": None,
        "qualifiers": [],
    } | fields


def live_actions():
    miss, make = {"shotResult": "Missed"}, {"shotResult": "Made"}
    flagrant = {"descriptor": "flagrant-type-1", "subType": "personal", "qualifiers": ["2freethrow"]}
    throws = [
        action(6 + n, 1, 660, "freethrow", MIAMI, 0, 0, f"MISS B. Bell flagrant Free Throw {n} of 2", **miss)
        | {"subType": f"{n} of 2", "descriptor": "flagrant"}
        for n in (1, 2)
    ]
    return [
        action(
            1,
            1,
            720,
            "period",
            None,
            0,
            0,
            "Period Start",
            subType="start",
            timeActual="2024-11-13T00:11:00Z",
        ),
        action(2, 1, 718, "jumpball", MIAMI, 0, 0, "Jump Ball", subType="recovered"),
        action(3, 1, 703, "turnover", MIAMI, 0, 0, "B. Bell Jr. bad pass TURNOVER (1 TO)"),
        action(4, 1, 680, "3pt", DETROIT, 0, 0, "MISS A. da Ames 26' 3PT", **miss),
        action(5, 1, 678, "rebound", MIAMI, 0, 0, "TEAM defensive REBOUND"),
        action(
            6, 1, 660, "foul", DETROIT, 0, 0, "A. Double flagrant-type-1 personal FOUL (1 PF)", **flagrant
        ),
        *throws,
        action(9, 4, 30, "2pt", MIAMI, 0, 2, "B. Bell tip Layup (2 PTS)", **make),
        action(10, 4, 30, "substitution", DETROIT, 0, 2, "SUB out: E. Eddy"),
        action(
            11, 4, 1.4, "3pt", DETROIT, 3, 2, "A. Ames 3PT (3 PTS)", edited="2024-11-13T02:30:00Z", **make
        ),
        action(12, 4, 0, "game", None, 3, 2, "Game End", subType="end"),
    ]


def live_document(actions=None, game_id=GAME):
    return {"game": {"gameId": game_id, "actions": live_actions() if actions is None else actions}}


def live_table(actions=None, game_id=GAME):
    kept = [
        one for one in actions or live_actions() if one["actionType"] not in ("period", "game", "jumpball")
    ]
    names = (
        "actionNumber",
        "period",
        "clock",
        "actionType",
        "description",
        "teamId",
        "scoreHome",
        "scoreAway",
    )
    return pl.DataFrame(
        {
            "game_id": game_id,
            **{name: one[name] for name in (*names, "shotResult")},
            "qualifier": str(one["qualifiers"]),
        }
        for one in kept
    )


def read(*paths, games=None):
    """The games and the error lines."""
    errors = []
    return list(read_games(paths, games, errors.append)), list(map(str, errors))


def read_frame(frame, tmp_path):
    frame.write_csv(tmp_path / "plays.csv")
    return read(tmp_path / "plays.csv")

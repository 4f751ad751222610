"""Which league a saved game is read in, and the real games of each."""

import json

import polars as pl
import pytest
from msgspec.structs import replace

from tests.feeds.nba_samples import DETROIT, GAME, MIAMI, live_actions, live_document, live_table, v2_table
from tests.needs import real_data
from winprob.errors import InputError
from winprob.feeds.files.games import read_games
from winprob.game.machine import replay
from winprob.game.state import FINAL

WNBA_GAME = "1022400001"
LYNX, ACES = 1611661324, 1611661319


def read(source, games=None, league=None):
    errors = []
    return list(read_games(source, games, errors.append, league=league)), list(map(str, errors))


def quarters(game_id, minutes):
    """A V2 game with an event every 20 seconds from the start of each period."""
    rows = [
        (game_id, 18, 0, period, f"{seconds // 60}:{seconds % 60:02}", "Review", None)
        for period in (1, 2)
        for seconds in range(minutes * 60 - 20, 0, -20)
    ]
    names = ("GAME_ID", "EVENTMSGTYPE", "EVENTMSGACTIONTYPE", "PERIOD", "PCTIMESTRING")
    frame = pl.DataFrame(rows, schema=(*names, "HOMEDESCRIPTION", "VISITORDESCRIPTION"), orient="row")
    return frame.with_row_index("EVENTNUM")


def test_the_file_goes_before_the_games_table_and_that_before_the_argument():
    others = quarters("listed", 10), quarters(WNBA_GAME, 10), quarters("unlisted", 20)
    plays = pl.concat([v2_table(), *others], how="diagonal_relaxed")
    listed = {"game_id": [GAME, "listed", WNBA_GAME], "league": ["fiba", "NCAA Women", None]}
    games, errors = read(plays, listed, "ncaa-men")
    assert errors == []
    leagues = {details.game_id: details.league for details, _ in games}
    assert leagues == {GAME: "nba", "listed": "ncaa-women", WNBA_GAME: "wnba", "unlisted": "ncaa-men"}


@pytest.mark.parametrize(
    ("minutes", "cause"),
    [(20, "'19:40', which is more than the period's"), (10, "start at 10:00, not 12:00")],
)
def test_clocks_that_the_assumed_league_cannot_have_name_the_option(minutes, cause):
    games, [error] = read(quarters("club", minutes))
    assert games == []
    assert cause in error
    assert "taken for nba, so give --league" in error


def test_a_part_of_a_game_is_not_mistaken_for_short_quarters():
    late = quarters("late", 12).filter(pl.col("EVENTNUM") > 40)
    [game], errors = read(late)
    assert (errors, game.details.league, game.details.rules.league) == ([], None, "nba")


def test_a_game_that_states_its_league_is_not_told_to_give_one():
    _, [error] = read(quarters(WNBA_GAME, 12))
    assert "more than the period's length" in error
    assert "--league" not in error


def test_an_unknown_league_is_an_error():
    with pytest.raises(InputError, match="there is no league 'nfl'"):
        read(v2_table(), league="nfl")
    _, [error] = read(v2_table(), {"game_id": [GAME], "league": ["nfl"]})
    assert "row 1: there is no league 'nfl'" in error


def test_the_wnbas_live_data_reads_as_a_document_and_as_a_table(tmp_path):
    teams = {DETROIT: LYNX, MIAMI: ACES, None: None}
    actions = [
        action
        | {
            "teamId": teams[action["teamId"]],
            "clock": action["clock"].replace("PT11", "PT09").replace("PT12", "PT10"),
        }
        for action in live_actions()
    ]
    (tmp_path / "game.json").write_text(json.dumps(live_document(actions, WNBA_GAME)))
    for source in (tmp_path / "game.json", live_table(actions, WNBA_GAME)):
        [(details, plays)], errors = read(source)
        assert (errors, details.league, details.home, details.away) == ([], "wnba", "MIN", "LVA")
        assert (plays[0].kind, plays[0].clock) == ("period_start", 600)
        assert replay(plays, None, details.rules)[-1].phase == FINAL


def test_a_wnba_period_that_was_opened_at_twelve_minutes_is_ten_long():
    plays = quarters(WNBA_GAME, 10)
    plays[0, "PCTIMESTRING"] = "12:00"
    [game], _ = read(plays)
    assert game.plays[0].clock == 600


@pytest.mark.parametrize(("league", "minutes", "home"), [(None, 12, "MEM"), ("ncaa-men", 20, "Memphis")])
def test_teams_are_looked_up_in_the_games_own_league(league, minutes, home):
    [game], _ = read(quarters("g", minutes), {"game_id": ["g"], "home": ["Memphis"]}, league)
    assert game.details.home == home


def test_the_games_table_gives_the_court_the_names_and_the_colours(tmp_path):
    (tmp_path / "games.csv").write_text(
        "Game ID,League,Neutral Site,Home Team Name,away_name,Home Color,away_colour\n"
        "20240105,FIBA,yes,Bari Blues,NA,00205B,navy\n"
        "other,fiba,no,,,#12,\n"
    )
    plays = tmp_path / "plays.json"
    plays.write_text(
        json.dumps({"game_id": "20240105", "period": 1, "clock": 500, "home_score": 2, "away_score": 0})
    )
    [(details, _)], [error] = read(plays, tmp_path / "games.csv")
    assert "line 3: '#12' is no colour" in error
    assert (details.league, details.neutral, details.home_name, details.away_name) == (
        "fiba",
        True,
        "Bari Blues",
        None,
    )
    assert (details.home_colour, details.away_colour) == ("#00205b", "#000080")


def sample(path, count):
    """Games from all through a table."""
    plays = pl.scan_parquet(real_data(f"leagues/{path}"))
    game = pl.col("^(game_id|GAME_ID)$")
    ids = plays.select(game.unique().sort()).collect().to_series()
    return plays.filter(game.is_in(ids.gather_every(len(ids) // count).implode())).collect()


@pytest.mark.parametrize("path", ["wnba/plays_v2.parquet", "fiba/plays.parquet", "ncaa-men/plays.parquet"])
def test_real_games_end_on_their_score(path):
    league, rows = path.partition("/")[0], sample(path, 150)
    listed = pl.read_csv(real_data(f"leagues/{league}/games.csv"), schema_overrides={"game_id": pl.String})
    official = {row[0]: row[1:] for row in listed.select("game_id", "home_score", "away_score").rows()}
    if league == "ncaa-men":  # That table copies each game's last row, which can be stale.
        highest = rows.group_by(pl.col("game_id").cast(pl.String)).agg(
            pl.col("home_score", "away_score").max()
        )
        official = {row[0]: row[1:] for row in highest.rows()}
    games, errors = read(rows, listed)
    assert (errors, {details.league for details, _ in games}) == ([], {league})
    right = finals = 0
    for details, plays in games:
        states = replay(plays, None, details.rules)
        moments, last = [(state.period, -state.clock) for state in states], states[-1]
        assert moments == sorted(moments)
        right += (last.home_score, last.away_score) == official[details.game_id]
        finals += last.phase == FINAL
    assert len(games) >= 150
    assert right >= 0.99 * len(games)
    assert finals >= 0.98 * len(games)


@pytest.mark.parametrize(
    ("path", "first_half"),
    [("fiba/plays.parquet", pl.col("PERIOD") <= 2), ("ncaa-men/plays.parquet", pl.col("half") == 1)],
)
def test_the_first_half_reads_the_same_without_the_second(path, first_half):
    """But for a side, which a player may be given from the whole game."""
    rows = sample(path, 20)
    half = rows.filter(first_half)
    whole = {details.game_id: plays for details, plays in read(rows)[0]}
    games, errors = read(half)
    assert (errors, len(games)) == ([], len(whole))
    for details, plays in games:
        for cut, full in zip(plays, whole[details.game_id], strict=False):
            assert cut.team in (None, full.team)
            assert replace(cut, team=None) == replace(full, team=None)


def test_players_are_placed_on_the_sides_that_espn_gives():
    """The women's table has the same sentences, and a team column to check them by."""
    rows = (
        sample("ncaa-women/plays.parquet", 40).filter(pl.col("period_number") <= 4).with_row_index("play_id")
    )
    text_only = rows.select(
        *("game_id", "play_id", "home_score", "away_score"),
        half=1,
        time_remaining_half=1200 - pl.int_range(pl.len()).over("game_id"),
        description="text",
        home="home_team_name",
        away="away_team_name",
    ).filter(~pl.col("description").str.starts_with("End of"))
    is_home = dict(
        rows.select(pl.col("play_id").cast(pl.String), pl.col("team_id") == pl.col("home_team_id")).rows()
    )
    sides = [
        (play.team, "home" if is_home[play.play_id] else "away")
        for game in read_games(text_only)
        for play in game.plays
        if is_home[play.play_id] is not None
    ]
    assert len(sides) > 10_000
    assert sum(ours == espns for ours, espns in sides) > 0.999 * len(sides)

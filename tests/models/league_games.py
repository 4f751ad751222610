"""The real games of the leagues beside the NBA, and how well the machine follows them."""

from collections import Counter
from itertools import takewhile

import polars as pl

from winprob.feeds.files.games import read_games
from winprob.game.machine import replay
from winprob.game.plays import NO_EFFECT
from winprob.game.state import FREE_THROWS

LEAGUES = ("wnba", "ncaa-men", "ncaa-women", "fiba")
SAME_WHISTLE_S = 3


def games_table(data, league):
    """With ESPN's pre-game probabilities, where the folder has them."""
    folder = data / "leagues" / league
    games = pl.read_csv(folder / "games.csv", infer_schema=False)
    if (folder / "priors.csv").exists():
        games = games.join(pl.read_csv(folder / "priors.csv", infer_schema=False), on="game_id", how="left")
    return games


def read_league(data, league, every=1):
    games = games_table(data, league).gather_every(every)
    [file] = (data / "leagues" / league).glob("plays*.parquet")
    plays = pl.scan_parquet(file)
    [column] = [name for name in plays.collect_schema() if name.lower() == "game_id"]
    plays = plays.filter(pl.col(column).cast(pl.String).is_in(games["game_id"].implode())).collect()
    return list(read_games(plays, games, print, league=league))


def fouls_and_their_shots(games):
    """Counts of fouls by what the machine expected ("shots", "none" or "unsure") and whether shots came."""
    found = Counter()
    for details, all_plays in games:
        plays = [play for play in all_plays if play.kind not in NO_EFFECT]
        for index, state in enumerate(replay(plays, None, details.rules)):
            if (foul := plays[index]).kind == "foul" and foul.team and foul.foul != "technical":
                expected = (
                    "shots" if state.phase == FREE_THROWS else "unsure" if state.unsure_foul else "none"
                )
                found[expected, _gave_shots(foul, plays[index + 1 : index + 8])] += 1
    return found


def _gave_shots(foul, later):
    stoppage = takewhile(lambda play: abs(play.clock - foul.clock) <= SAME_WHISTLE_S, later)
    for play in stoppage:
        if play.foul != "technical" and play.kind in ("free_throw", "foul", "shot"):
            return play.kind == "free_throw" and play.team != foul.team
    return False

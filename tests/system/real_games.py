from itertools import islice

from tests.needs import real_data
from winprob.feeds.documents import refuse
from winprob.feeds.files.games import read_games


def real_games(count=None, season="2024-25"):
    games = read_games([real_data(f"playbyplay_v2/{season}.parquet")], real_data("games.csv"), refuse)
    return list(islice(games, count))

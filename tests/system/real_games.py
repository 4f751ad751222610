from itertools import islice

from tests.needs import real_data
from winprob.feeds.files import read_games


def real_games(count=None, season="2024-25"):
    def fail(error):
        raise error

    return list(
        islice(
            read_games([real_data(f"playbyplay_v2/{season}.parquet")], real_data("games.csv"), fail), count
        )
    )

"""Work for `in_parallel`, which another process must be able to import."""

import itertools
import os
import time

from tests.services.games import made_up
from winprob.errors import InputError
from winprob_services.cli.workers import in_parallel


def ids(games):
    time.sleep(0.01)
    return os.getpid(), [game.details.game_id for game in games]


def refused_elsewhere(parent, games):
    if games and os.getpid() != parent:
        raise InputError("not here")
    return ids(games)


def endless():
    plays = made_up(1).plays[:3]
    return (made_up(1, str(number), 720)._replace(plays=plays) for number in itertools.count())


def print_a_workers_id():
    for pid, _ in in_parallel(ids, endless()):
        if pid != os.getpid():
            print(pid, flush=True)

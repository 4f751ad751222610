"""ESPN's score and clock, for a game whose play-by-play is missing or has stopped.

They go as a scoreboard's readings under a source of their own, so plays take over whenever they come.
"""

from collections.abc import Sequence
from dataclasses import replace

from winprob.game.details import Details
from winprob.game.plays import Play
from winprob.game.rules import ONE_BASKET, Rules
from winprob.scoreboard.reading import Reading, between, follows, score
from winprob_services.bus.messages.inputs import GameInput, Read
from winprob_services.ingest.polled.followed import Followed
from winprob_services.ingest.sender import Sender

SOURCE = "espn-scores"
RANK = 2_000_000  # After every other source, even a board in the gym that posts its readings.
BEHIND_S = 120  # Of game time, by which plays may trail the scoreboard.


async def send_score(feed: Sender, game: Followed, reading: Reading | None) -> None:
    """Send what the scoreboard shows, if the plays do not."""
    if not (reading and game.game_id):
        return
    before = game.last_reading
    if before is None and reading.status == "final":  # It was never on air, and has nothing to audit.
        return
    if before and reading.status != "final" and follows(reading.play, before.play):  # An old copy.
        return
    if reading == before or not _is_ahead(reading.play, game, game.details.rules):
        return
    sender = replace(feed, source=SOURCE, rank=RANK)
    described: Sequence[GameInput] = [] if before else [sender.describe(game.game_id, Details(game.game_id))]
    await sender.send([*described, Read(*sender.stamp(game.game_id), [reading])])
    game.last_reading, game.news_at = reading, sender.now()


def _is_ahead(shown: Play, game: Followed, rules: Rules) -> bool:
    if game.points is None:  # Its summary has not been read yet.
        return False
    missed = sum(score(shown)) - game.points
    if game.last_play is None:
        return missed > 0
    return missed > ONE_BASKET and between(game.last_play, shown, rules) > BEHIND_S

"""The score on Sportradar's stream, where a re-sent event carries the score of a later moment."""

from collections.abc import Iterator

from msgspec.structs import replace

from winprob.errors import InputError
from winprob.feeds.documents import OnError
from winprob.feeds.json_stream import decode, objects_by_line
from winprob.feeds.sportradar import documents as sportradar
from winprob.feeds.sportradar.documents import Update, points_for
from winprob.game.details import Details, Game
from winprob.game.lists.playlist import PlayList
from winprob.game.plays import MAX_PLAYS, MAX_SCORE, NO_EFFECT, Play


class Events:
    """One game's events so far. Their points add up to its score, unless some are missing."""

    def __init__(self) -> None:
        self._list: PlayList[Play] = PlayList(MAX_PLAYS)

    @property
    def plays(self) -> list[Play]:
        return self._list.plays

    def take(self, update: Update) -> None:
        if edit := self._list.put(update.plays):
            self._list.apply(edit)
        if edit := self._list.delete(update.deleted, update.deleted_at):
            self._list.apply(edit)

    def take_pushed(self, update: Update) -> Update:
        """The update as it can be believed."""
        update = update._replace(plays=[play for sent in update.plays if (play := self._believed(sent))])
        self.take(update)
        return update

    def _believed(self, sent: Play) -> Play | None:
        """Only a new, latest event knows the score, and it says so only where events are missing."""
        plays, unscored = self.plays, replace(sent, home_score=None, away_score=None)
        if held := next((play for play in reversed(plays) if play.play_id == sent.play_id), None):
            if held.home_score is None or held.away_score is None:
                return unscored
            home = held.home_score + points_for("home", sent) - points_for("home", held)
            away = held.away_score + points_for("away", sent) - points_for("away", held)
            return replace(sent, home_score=_bounded(home), away_score=_bounded(away))
        if plays and _place(sent) < _place(plays[-1]):
            # From before a capture that began in mid-game, it would be scored from 0-0.
            return None if plays[0].home_score is not None and _place(sent) < _place(plays[0]) else unscored
        counted = [sum(points_for(side, play) for play in (*plays, sent)) for side in ("home", "away")]
        if counted == [sent.home_score, sent.away_score]:
            return unscored
        return sent if plays or sent.kind not in NO_EFFECT else None


def _bounded(score: int) -> int:
    return min(max(score, 0), MAX_SCORE)


def _place(play: Play) -> tuple[float, int, float]:
    return play.sequence or 0, play.period, -play.clock


def recognises(keys: set[str]) -> bool:
    return not keys.isdisjoint({"heartbeat", "payload", "metadata"})


def read_capture(content: bytes, on_error: OnError) -> Iterator[Game]:
    """The games of a saved stream, as they stand at its end."""
    games: dict[str, tuple[Details, Events]] = {}
    deleted: set[str] = set()
    for line, message in objects_by_line(content):
        try:
            deleted |= sportradar.deleted_games(document := decode(message))
            if update := sportradar.read_push(document):
                games.setdefault(update.uuid, (update.details, Events()))[1].take_pushed(update)
        except InputError as error:
            on_error(InputError(f"line {line}: {error}"))
    for uuid, (details, events) in games.items():
        if uuid in deleted:
            on_error(_deleted(uuid))
        else:
            yield Game(details, events.plays)


def read_game(document: object) -> Game:
    """A play-by-play document as a game."""
    update, events = sportradar.read_play_by_play(document), Events()
    if sportradar.deleted_games(document):
        raise _deleted(update.uuid)
    events.take(update)
    return Game(update.details, events.plays)


def _deleted(uuid: str) -> InputError:
    return InputError(f"Sportradar has deleted game {uuid}, as a duplicate or a mistake")

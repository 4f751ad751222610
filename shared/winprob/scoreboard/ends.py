"""The ends of periods and of the game, which stand only while the scoreboard agrees with them."""

from collections.abc import Sequence

from winprob.game.ending import clock_has_run, game_end, is_all_but_over
from winprob.game.lists.playlist import is_older
from winprob.game.plays import Play
from winprob.game.rules import ONE_BASKET, Rules
from winprob.scoreboard.reading import Reading, lead, place, score


class Ends:
    def __init__(self, plays: list[Play], rules: Rules) -> None:
        self.plays = plays
        self._rules = rules

    @property
    def of_game(self) -> Play | None:
        return next((end for end in self.plays if end.kind == "game_end"), None)

    def is_over(self, rows: Sequence[Play]) -> bool:
        """Whether the game has been played out, as opposed to called too soon or not at all."""
        if not rows or not is_decided(last := rows[-1], self._rules):
            return False
        return self.of_game is not None or (last.clock == 0 and clock_has_run(rows, self._rules))

    def follow(self, reading: Reading, before: Play | None, row: Play) -> None:
        """`reading` has become the last `row`, after `before`."""
        play, end = reading.play, self.of_game
        is_put_back = before is not None and place(play) < place(before)
        if before and is_put_back and before.period == play.period:
            self.plays = [end for end in self.plays if end.period != play.period]
        if end is None or is_put_back or reading.status:
            self.set_final(row, is_final=reading.status == "final")
        elif place(play) >= place(end):
            self.set_final(row, is_final=_keeps(end, before, play, self._rules))

    def set_final(self, row: Play, *, is_final: bool) -> None:
        end = self.of_game
        if is_final and end and place(end) == place(row) and not is_older(end.sequence, row.sequence):
            return
        self.plays = [end for end in self.plays if end.kind != "game_end"]
        if is_final:
            self.plays.append(game_end(row.period, row.clock, row.sequence))


def is_decided(row: Play, rules: Rules) -> bool:
    return is_all_but_over(row.period, row.clock, rules) and lead(row) != 0


def _keeps(end: Play, before: Play | None, play: Play, rules: Rules) -> bool:
    """Many boards say "final" once, and then go on sending what they show."""
    is_same_score = before is None or score(play) == score(before)
    if is_all_but_over(end.period, end.clock, rules) and play.period == end.period:
        return play.clock in (0, end.clock) or (is_same_score and abs(lead(play)) > ONE_BASKET)
    return is_same_score and place(play) == place(end)

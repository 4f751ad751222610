import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from winprob.errors import InputError
from winprob.game.lists.playlist import PlayList, StaleSnapshot
from winprob.game.plays import Play

PLAYS = [Play(f"{n}", 1, 720.0 - n, sequence=n, revision=1) for n in range(30)]


def holding(plays=(), generated=None):
    held = PlayList(100)
    if plays:
        held.apply(held.snapshot(plays, generated))
    return held


def send(held, step):
    """Apply a put or a deletion, and check the index that it reports."""
    before = list(held.plays)
    edit = held.put([step]) if isinstance(step, Play) else held.delete(*step)
    held.first_change()
    if edit:
        held.apply(edit)
    start = held.first_change() if edit else len(before)
    assert held.plays[:start] == before[:start]
    return edit


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9), st.booleans()), unique_by=lambda s: s[:2]),
    st.data(),
)
def test_the_highest_revision_of_each_play_wins_in_any_order_and_however_often(versions, data):
    def step(number, revision, deleted):
        moved = replace(PLAYS[number], revision=revision, sequence=(number + revision) % 7)
        return ([moved.play_id], revision) if deleted else moved

    last = {version[0]: step(*version) for version in sorted(versions)}
    expected = sorted(
        (one for one in last.values() if isinstance(one, Play)), key=lambda p: (p.sequence, -p.clock)
    )
    held, replayed = holding(), holding()
    for version in data.draw(st.permutations(versions * 2)):
        if edit := send(held, step(*version)):
            replayed.apply(edit)
    (compacted := holding()).apply(held.as_edit())
    assert held.plays == replayed.plays == compacted.plays == expected
    assert all(send(compacted, step(*version)) is None for version in versions)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5), st.sampled_from([None, 1, 2, "deleted"]))))
def test_edits_that_are_sorted_once_give_the_list_that_sorting_after_each_gives(steps):
    each, once = holding(PLAYS[:8]), holding(PLAYS[:8])
    once.first_change()
    for number, clock, sequence in steps:
        step = (
            ([f"{number}"], None) if sequence == "deleted" else Play(f"{number}", 1, clock, sequence=sequence)
        )
        if edit := send(each, step):
            once.apply(edit)
    start = once.first_change()
    assert once.plays == each.plays
    assert once.plays[:start] == PLAYS[:8][:start]


def test_a_run_of_corrections_is_sorted_once(monkeypatch):
    held, sorts, in_order = holding(PLAYS), [], PlayList._in_order
    monkeypatch.setattr(PlayList, "_in_order", lambda self: sorts.append(1) or in_order(self))
    for play in PLAYS:
        held.apply(held.delete([play.play_id], None))
        held.apply(held.put([replace(play, revision=2)]))
    assert (len(held.plays), len(sorts)) == (len(PLAYS), 1)


def test_without_revisions_the_later_arrival_wins():
    held, play = holding(), Play("a", 1, 700.0)
    for step in (play, replace(play, points=2), (["a"], None), replace(play, points=3)):
        send(held, step)
    assert held.plays == [replace(play, points=3)]


def test_without_sequences_plays_go_by_clock_then_number_then_arrival():
    held = holding()
    for name, period, clock in (("late", 2, 700), ("10", 1, 5), ("9", 1, 5), ("b", 1, 9), ("a", 1, 9)):
        send(held, Play(name, period, clock))
    assert [play.play_id for play in held.plays] == ["b", "a", "9", "10", "late"]


def test_a_periods_start_and_end_enclose_the_plays_on_their_clock():
    held = holding()
    for step in (
        Play("500", 4, 0.0, "shot", "home", 3, 3),
        Play("4:game_end", 4, 0.0, "game_end"),
        Play("4:period_end", 4, 0.0, "period_end"),
        Play("a", 4, 720.0, "foul", "home"),
        Play("400", 4, 720.0, "period_start"),
    ):
        send(held, step)
    assert [play.kind for play in held.plays] == ["period_start", "foul", "shot", "period_end", "game_end"]


def test_a_snapshot_yields_only_what_changed():
    held, three = holding(PLAYS[:20]), replace(PLAYS[9], points=3, revision=2)
    edit = held.snapshot([*PLAYS[:5], *PLAYS[6:9], three, *PLAYS[10:21]], None)
    assert (edit.puts, list(edit.tombstones), len(held.corrected(edit))) == ([three, PLAYS[20]], ["5"], 2)
    held.first_change()
    held.apply(edit)
    assert (held.first_change(), held.first_change()) == (5, None)


def test_a_deleted_last_play_goes_with_the_next_new_one():
    held = holding(PLAYS[:20])
    held.apply(held.snapshot([*PLAYS[:19], PLAYS[20]], None))
    assert held.plays == [*PLAYS[:19], PLAYS[20]]


@pytest.mark.parametrize(
    ("plays", "generated", "cause"),
    [
        ([], 9, "cut short"),
        (PLAYS[:19], 9, "cut short"),
        (PLAYS[15:22], 9, "cut short"),
        (PLAYS[:21], 4, "older"),
        ([*PLAYS[:15], Play("since deleted", 1, 705.5, sequence=14.5, revision=0)], None, "cut short"),
        ([replace(PLAYS[0], points=3, revision=0), *PLAYS[1:20]], None, "older"),
    ],
)
def test_a_snapshot_that_would_rewind_the_game_is_refused(plays, generated, cause):
    with pytest.raises(StaleSnapshot, match=cause):
        holding(PLAYS[:20], 5).snapshot(plays, generated)


def test_the_limit_stops_new_plays_but_not_corrections():
    (held := PlayList(3)).apply(held.put(PLAYS[:3]))
    assert held.put([replace(PLAYS[0], points=2)])
    with pytest.raises(InputError, match="the limit is 3"):
        held.put(PLAYS[3:4])


@pytest.mark.parametrize(
    ("sent", "order", "as_stored_before"),
    [("1 foul 2 ft", "1 foul 2 ft", "foul ft 1 2"), ("b 7 a 5 c 9", "b 5 7 a c 9", "b a c 5 7 9")],
)
def test_words_among_numbers_on_one_clock_stay_where_they_arrived(sent, order, as_stored_before):
    held, old = PlayList(), PlayList()
    for play_id in sent.split():
        old.apply(replace(send(held, Play(play_id, 1, 60.0)), words_by_arrival=False))
    for each, expected in ((held, order), (old, as_stored_before)):
        compacted = PlayList()
        compacted.apply(each.as_edit())
        assert [play.play_id for play in each.plays] == expected.split()
        assert compacted.plays == each.plays


@given(st.lists(st.tuples(st.sampled_from("012345abc"), st.integers(1, 3))), st.booleans())
def test_the_order_is_the_same_after_a_restart(sent, words_by_arrival):
    held, restarted = PlayList(), PlayList()
    for play_id, clock in sent:
        if edit := held.put([Play(play_id, 1, clock)]):
            held.apply(replace(edit, words_by_arrival=words_by_arrival))
            held.first_change()
    restarted.apply(held.as_edit())
    assert restarted.plays == held.plays == held._in_order()

import json

import pytest

from winprob.feeds.json_stream import Splitter, objects_by_line

FIRST, LAST = b'{"id": 1, "name": "Joki\xc4\x87 }{"}', b'{"id": 3}'
BROKEN = {
    "cut in a string": b'{"id": 2, "name": "Jo',
    "cut after a value": b'{"id": 2, "team": {"id": 7',
    "trailing comma": b'{"id": 2,}',
    "not a number": b'{"id": NaN}',
    "not UTF-8": b'{"id": "\xe9"}',
    "too deep": b'{"id": ' + b"[" * 5000 + b"]" * 5000 + b"}",
}


@pytest.mark.parametrize("size", [1, 7, 100_000])
@pytest.mark.parametrize("fault", BROKEN)
def test_a_stream_goes_on_after_a_broken_message(fault, size):
    stream, splitter = b"\r\n".join([FIRST, BROKEN[fault], LAST]), Splitter()
    found = [each for at in range(0, len(stream), size) for each in splitter.feed(stream[at : at + size])]
    assert [each.strip() for each in found] == [FIRST, BROKEN[fault], LAST]


@pytest.mark.parametrize("between", [b"\n", b"\r\n", b"\r", b"\ndata: "])
@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_line_of_a_file_spares_the_others(fault, between):
    messages = [FIRST, BROKEN[fault], LAST]
    assert list(objects_by_line(between.join(messages))) == list(enumerate(messages, 1))


def test_objects_that_span_or_share_lines_are_named_by_their_first():
    indented = json.dumps({"id": [2]}, indent=2).encode()
    content = b"[\n" + FIRST + b",\n\na note\n" + indented + indented + b"\n" + LAST + b"\n]"
    expected = [(2, FIRST), (4, b"a note"), (5, indented), (9, indented), (14, LAST)]
    assert list(objects_by_line(content)) == expected

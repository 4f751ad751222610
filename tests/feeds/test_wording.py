import json
import re

import pytest

from tests.gateway.odd_values import JSON_VALUES
from winprob.errors import InputError
from winprob.feeds.espn.documents import read_summary
from winprob.feeds.livestats import read_match
from winprob.feeds.pushed.forecasts import ForecastPoint, Forecasts, decode_forecasts
from winprob.feeds.pushed.message import Message
from winprob.feeds.pushed.plays import decode_messages

SERIES = {"forecaster": "a", "series": "b"}


@pytest.mark.parametrize(
    ("decode", "shape", "around"),
    [
        (decode_messages, Message, lambda field: {"game_id": "g"} | field),
        (decode_forecasts, Forecasts, lambda field: [SERIES | field]),
        (decode_forecasts, ForecastPoint, lambda field: SERIES | {"points": [{"p_home": 0.5} | field]}),
    ],
)
def test_no_pushed_field_is_refused_in_the_decoders_words(decode, shape, around):
    refusals = []
    for name in (*shape.__struct_fields__, "x - at `$.y[0]"):
        for value in (*JSON_VALUES, 10**30, "x" * 600):
            try:
                decode(json.dumps(around({name: value})).encode())
            except InputError as error:
                refusals.append(str(error))
    assert len(refusals) > 3 * len(shape.__struct_fields__)
    theirs = re.compile("Expected|Invalid|Object |out of range|`(str|int|float)`")
    assert [one for one in refusals if theirs.search(one) and "JSON is broken" not in one] == []


@pytest.mark.parametrize(
    ("read", "document", "words"),
    [
        (read_summary, [], "it must be an object"),
        (read_summary, {"plays": []}, "`header` is missing"),
        (lambda document: read_match(document, "1"), {"tm": {"1": {"name": 3}}}, "`name` must be text"),
        (lambda document: read_match(document, "1"), {"pbp": 3}, "`pbp` must be a list"),
    ],
)
def test_nor_is_a_providers_document(read, document, words):
    with pytest.raises(InputError, match=words):
        read(document)

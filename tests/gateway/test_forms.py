"""How queries and control bodies are read, and how their faults are told."""

import datetime
import json
import random
import re
from urllib.parse import parse_qsl

import pytest

from tests.gateway.odd_values import JSON_VALUES, VALUES
from winprob.calculator import Situation, situation
from winprob.errors import InputError
from winprob_services.gateway.calibration.routes import ReportQuery
from winprob_services.gateway.calibration.slices import Slice
from winprob_services.gateway.forms import fields_of, read_json, read_query
from winprob_services.gateway.openapi import document
from winprob_services.gateway.routes.calculator import CalcQuery
from winprob_services.gateway.routes.control import Decision
from winprob_services.gateway.routes.games import GamesQuery
from winprob_services.gateway.service import ENDPOINTS
from winprob_services.gateway.stream.audience import Subscription
from winprob_services.gateway.stream.routes import StreamQuery


def read(text, form):
    return read_query(parse_qsl(text, keep_blank_values=True), form)


def refusal(reader, given, form):
    with pytest.raises(InputError) as refused:
        reader(given, form)
    return str(refused.value)


def test_a_query_as_people_write_it():
    text = (
        "Team=spurs, Boston,&team=Owls&status=LIVE&from=2025-01-02&to=&date=null&delay=%2B7.5&tonight=1&_=9"
    )
    query = read(text, GamesQuery)
    assert (query.team, query.status, query.delay) == (("spurs", "Boston", "Owls"), ("live",), 7.5)
    assert (query.dates, query.tonight) == ((datetime.date(2025, 1, 2), None), True)
    assert read("season-type=play-in", ReportQuery).season_type == ("play_in",)


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        (CalcQuery, "home_spread=65", "home_spread must be a number from -50 to 50, not '65'"),
        (CalcQuery, "p_pregame=1", "p_pregame must be above 0 and below 1, like 0.65 or 65%, not '1'"),
        (CalcQuery, "ball=ours", "ball must be away or home, not 'ours'"),
        (GamesQuery, "delay=999", "delay must be from 0 to 300, not 999"),
        (ReportQuery, "from=2025-02-01&to=2025-01-31", "to must be on or after 2025-02-01, not 2025-01-31"),
        (GamesQuery, "from=86400", "from must be a date like 2025-01-31, not '86400'"),
        (GamesQuery, "team=" + "a," * 101, "team takes at most 100 values, not 101"),
        (ReportQuery, "against=a,b,c,d", "against takes at most 3 values, not 4"),
        (
            GamesQuery,
            "tonight=maybe&limit=0",
            "tonight must be true or false, not 'maybe'; limit must be from 1 to 5000, not 0",
        ),
    ],
)
def test_a_fault_in_a_query(form, text, message):
    assert refusal(read, text, form) == message


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"home_spread": 65}', "home_spread must be from -50 to 50, not 65"),
        (b'{"home_spread": "7"}', 'home_spread must be a number from -50 to 50, not "7"'),
        (b'{"home_spread": true}', "home_spread must be a number from -50 to 50, not true"),
        (b'{"held": 1, "pinned": 2}', "held must be true or false, not 1; pinned must be text, not 2"),
        (b'{"hide": true}', "no field 'hide' here: there are hidden, held, "),
        (b"[]", "the body must be a JSON object, with any of hidden, held, "),
        (b'{"pinned": "\xff"}', "the body is not JSON in UTF-8"),
        (b"[" * 100_000, "the body is not JSON in UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_a_control_body(body, message):
    assert refusal(read_json, body, Decision).startswith(message)


def test_only_a_null_that_is_sent_removes_a_spread():
    bodies = (b'{"home_spread": null}', b'{"home_spread": 0}', b'{"held": false}', b'{"hidden": true}')
    decisions = [read_json(body, Decision) for body in bodies]
    assert [one.removes_spread for one in decisions] == [True, False, False, False]
    assert [one.concerns_the_model for one in decisions] == [True, True, True, False]


def test_every_fault_of_every_field_is_plain():
    attempts = [
        (name, read_query, [(name, value)], form)
        for form in {endpoint.query for endpoint in ENDPOINTS}
        for name in fields_of(form)
        for value in VALUES
    ] + [
        (name, read_json, json.dumps({name: value}).encode(), Decision)
        for name in fields_of(Decision)
        for value in JSON_VALUES
    ]
    refused = set()
    for name, reader, given, form in attempts:
        try:
            reader(given, form)
        except InputError as error:
            assert re.match(f"{name} (must be|takes at most) [^`]+, not |the body is not JSON", str(error))
            refused.add(name)
    assert refused >= {"delay", "from", "events", "team", *Decision.model_fields}


def test_the_calculator_reads_a_situation_as_the_command_does():
    def outcome(reading):
        try:
            return reading()
        except InputError:
            return None

    words = [
        "0",
        "1",
        "4",
        "+3",
        "−6",
        "-7.5",
        "0.6",
        "220",
        "2:05",
        "Home",
        "free throws",
        "jump-ball",
        "True",
        *("OT", "h2", "down 3", "-2,5", "2.30", "65%", "+1,200", "yes"),
    ]
    draw, understood = random.Random(1), 0
    for _ in range(2000):
        given = {draw.choice(Situation.__struct_fields__): draw.choice(words)}
        ours = outcome(lambda given=given: read_query(given.items(), CalcQuery))
        expected = outcome(lambda given=given: situation(**given))
        assert (ours and situation(**ours.model_dump(exclude_unset=True))) == expected, given
        understood += expected is not None
    assert understood > 300


def test_those_who_ask_for_the_same_share_a_key():
    texts = ("team=SAS&league=wnba", "team=SAS&league=WNBA&delay=0&last_id=7")
    assert len({Subscription.part_of(read(text, StreamQuery)) for text in texts}) == 1
    assert Slice.part_of(read("delay=3&theme=light", ReportQuery)) == Slice(delay=3)
    assert Slice.part_of(read("from=2025-01-02", ReportQuery)).since == datetime.date(2025, 1, 2)


def test_the_openapi_document_states_the_limits():
    described = document(ENDPOINTS, {})
    calc = {one["name"]: one["schema"] for one in described["paths"]["/api/v1/calc"]["get"]["parameters"]}
    assert calc.keys() == {*Situation.__struct_fields__, "league", "model"}
    spread = described["components"]["schemas"]["Decision"]["properties"]["home_spread"]
    assert "default" not in spread
    for schema in (calc["home_spread"], spread):
        assert schema["anyOf"] == [{"type": "number", "minimum": -50, "maximum": 50}, {"type": "null"}]

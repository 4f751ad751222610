"""Who took part in a play, and timeouts and substitutions, in every format."""

import json

import msgspec
import polars as pl
import pytest
from msgspec.structs import replace

from tests.feeds import providers
from tests.feeds.nba_samples import DETROIT, GAME, MIAMI, action, live_document, live_table, read_frame
from winprob.errors import InputError
from winprob.feeds.documents import refuse
from winprob.feeds.espn import documents as espn
from winprob.feeds.nba import live
from winprob.feeds.order import in_game_order
from winprob.feeds.pushed.file import read_games
from winprob.feeds.pushed.message import Message
from winprob.feeds.sportradar import documents as sportradar
from winprob.game.leagues import NBA
from winprob.game.lists.playlist import PlayList
from winprob.game.machine import advance
from winprob.game.plays import Play, Player
from winprob.game.state import UNKNOWN, before_the_tip

PEOPLE = ("player_id", "assisted_by", "blocked_by", "stolen_by", "fouled", "entering", "leaving", "lineup")
ADDED = (*PEOPLE, "challenge")
NEW_KINDS = ("block", "timeout", "substitution")
AMES, BELL, COLE = Player("Ames", "1"), Player("Bell", "2"), Player("Cole", "3")


def people(plays):
    return [(play.kind, {name: value for name in ADDED if (value := getattr(play, name))}) for play in plays]


def live_actions():
    assist = {"assistPlayerNameInitial": "Cole", "assistPersonId": 3, "shotResult": "Made"}
    block = {"blockPlayerName": "Bell", "blockPersonId": 2, "shotResult": "Missed"}
    drawn = {"foulDrawnPlayerName": "Ames", "foulDrawnPersonId": 1}
    rows = [
        ("2pt", DETROIT, 1, "A. Ames Layup (2 PTS) (C. Cole Jr. 11 AST)", assist),
        ("2pt", DETROIT, 1, "MISS A. Ames Layup - blocked", block),
        ("block", MIAMI, 2, "B. Bell BLOCK (1 BLK)", {}),
        ("turnover", DETROIT, 1, "A. Ames TURNOVER (1 TO)", {"stealPlayerName": "Bell", "stealPersonId": 2}),
        ("foul", MIAMI, 2, "B. Bell shooting personal FOUL (1 PF) (Ames 2 FT)", drawn),
        ("timeout", MIAMI, 0, "MIA Timeout", {"subType": "challenge"}),
        ("substitution", DETROIT, 1, "SUB out: Ames", {"subType": "out", "playerNameI": "Ames"}),
        ("substitution", DETROIT, 3, "SUB in: Cole", {"subType": "in", "playerNameI": "Cole"}),
    ]
    return [
        action(n, 1, 700 - n, kind, team, 2, 0, text, personId=person, **fields)
        for n, (kind, team, person, text, fields) in enumerate(rows)
    ]


def test_live_data():
    assert people(live.read_play_by_play(live_document(live_actions())).plays) == [
        ("shot", {"player_id": "1", "assisted_by": COLE}),
        ("shot", {"player_id": "1", "blocked_by": BELL}),
        ("block", {"player_id": "2"}),
        ("turnover", {"player_id": "1", "stolen_by": BELL}),
        ("foul", {"player_id": "2", "fouled": AMES}),
        ("timeout", {"challenge": True}),
        ("substitution", {"player_id": "1", "leaving": AMES}),
        ("substitution", {"player_id": "3", "entering": COLE}),
    ]


def test_the_live_data_table_has_names_only(tmp_path):
    [game], _ = read_frame(live_table(live_actions()), tmp_path)
    assert people(game.plays[1:]) == [
        ("shot", {"assisted_by": Player("C. Cole Jr.")}),
        ("shot", {}),
        ("block", {}),
        ("turnover", {}),
        ("foul", {"fouled": Player("Ames")}),
        ("timeout", {}),
        ("substitution", {"leaving": Player("Ames")}),
        ("substitution", {"entering": Player("Cole")}),
    ]


@pytest.mark.parametrize(
    ("cell", "read"), [("203999", "203999"), ("203999.0", "203999"), (" 7 ", "7"), ("0", None), ("NA", None)]
)
def test_an_id_reads_however_it_was_saved_and_never_costs_the_game(tmp_path, cell, read):
    [game], errors = read_frame(live_table(live_actions()).with_columns(personId=pl.lit(cell)), tmp_path)
    assert (game.plays[-1].player_id, game.plays[-1].entering, errors) == (read, Player("Cole", read), [])


def test_v2(tmp_path):
    columns = ["EVENTMSGTYPE", "EVENTMSGACTIONTYPE", "PERSON1TYPE"]
    columns += [f"PLAYER{n}_{part}" for n in (1, 2, 3) for part in ("NAME", "ID")]
    ames, bell, cole, nobody = ("Ames", 1), ("Bell", 2), ("Cole", 3), (None, 0)
    rows = [
        (10, 0, 4, *ames, *bell, *cole),
        (1, 1, 4, *ames, *cole, *nobody),
        (2, 1, 4, *ames, *nobody, *bell),
        (5, 1, 4, *ames, *bell, *nobody),
        (6, 2, 5, *bell, *ames, *nobody),
        (6, 10, 5, *bell, *ames, *nobody),
        (9, 7, 2, None, DETROIT, *nobody, *nobody),
        (8, 0, 4, *ames, *cole, *nobody),
        (18, 0, 0, "An Official", 133, *nobody, *nobody),
    ]
    table = pl.DataFrame(rows, columns, orient="row").with_row_index("EVENTNUM")
    same = {"GAME_ID": GAME, "PERIOD": 1, "PCTIMESTRING": "11:00", "HOMEDESCRIPTION": "A play"}
    table = table.with_columns(VISITORDESCRIPTION=None, **{name: pl.lit(cell) for name, cell in same.items()})
    [game], _ = read_frame(table, tmp_path)
    assert people(game.plays) == [
        ("jump_ball", {}),
        ("shot", {"player_id": "1", "assisted_by": COLE}),
        ("shot", {"player_id": "1", "blocked_by": BELL}),
        ("turnover", {"player_id": "1", "stolen_by": BELL}),
        ("foul", {"player_id": "2", "fouled": AMES}),
        ("foul", {"player_id": "2"}),
        ("timeout", {"challenge": True}),
        ("substitution", {"player_id": "1", "entering": COLE, "leaving": AMES}),
        ("other", {}),
    ]


def test_v3(tmp_path):
    rows = [
        ("Jump Ball", None, 1, "Ames", "Jump Ball Ames vs. Bell: Tip to Cole"),
        ("Made Shot", None, 1, "Ames", "Ames Layup (2 PTS) (Cole 1 AST)"),
        (None, None, 1, "Ames", "Ames BLOCK (1 BLK)"),
        ("Timeout", "Coach Challenge", DETROIT, None, "PISTONS Timeout: Coach Challenge"),
        ("Substitution", None, 1, "Ames", "SUB: Cole FOR Ames"),
    ]
    table = pl.DataFrame(
        rows, ["actionType", "subType", "personId", "playerNameI", "description"], orient="row"
    )
    same = {"gameId": GAME, "period": 1, "clock": "PT11M00.00S", "location": "h"}
    table = table.with_row_index("actionNumber").with_columns(**{k: pl.lit(v) for k, v in same.items()})
    [game], _ = read_frame(table, tmp_path)
    assert people(game.plays) == [
        ("jump_ball", {}),
        ("shot", {"player_id": "1", "assisted_by": Player("Cole")}),
        ("block", {"player_id": "1"}),
        ("timeout", {"challenge": True}),
        ("substitution", {"player_id": "1", "entering": Player("Cole"), "leaving": AMES}),
    ]


@pytest.mark.parametrize(
    ("words", "text", "ids", "kind", "fields"),
    [
        ("Dunk", "Ames makes dunk (Cole assists)", "13", "shot", {"player_id": "1", "assisted_by": COLE}),
        ("Dunk", "Bell blocks Ames 's dunk", "12", "shot", {"player_id": "1", "blocked_by": BELL}),
        ("Turnover", "Ames bad pass (Bell steals)", "12", "turnover", {"player_id": "1", "stolen_by": BELL}),
        ("Turnover", "Ames bad pass (Bell steals)", "", "turnover", {"stolen_by": Player("Bell")}),
        (
            "Substitution",
            "Cole enters the game for Ames",
            "31",
            "substitution",
            {"entering": COLE, "leaving": AMES},
        ),
        ("Full Timeout", "Knicks Full timeout", "", "timeout", {}),
        ("Challenge", "Knicks Coach's Challenge", "", "timeout", {"challenge": True}),
        ("Coach's Challenge (Stands)", "[Knicks] charged with a timeout", "", "other", {}),
    ],
)
def test_espn(words, text, ids, kind, fields):
    summary = providers.espn_summary(providers.scored(providers.play("other", "home", 700)))
    summary["plays"][0] |= {"type": {"text": words}, "text": text, "shootingPlay": words == "Dunk"}
    summary["plays"][0]["participants"] = [{"athlete": {"id": each}} for each in ids]
    assert people(espn.read_summary(summary).plays) == [(kind, fields)]


def sportradar_people(event_type, **fields):
    message = providers.sportradar_push(*providers.scored(providers.play("other", "home", 700)))
    message["payload"]["event"] |= {"event_type": event_type, **fields}
    return people(sportradar.read_push(message).plays)[0]


def test_sportradar():
    ames, bell = {"full_name": "Ames", "id": "a-1", "reference": "1"}, {"full_name": "Bell", "id": "2"}
    for statistic, field in ("assist", "assisted_by"), ("block", "blocked_by"), ("fouldrawn", "fouled"):
        statistics = [{"type": statistic, "player": bell}, {"type": "fieldgoal", "player": ames}]
        assert sportradar_people("twopointmiss", statistics=statistics)[1] == {"player_id": "1", field: BELL}
    assert sportradar_people("challengetimeout") == ("timeout", {"challenge": True})
    on_court = {"home": {"players": [ames, bell]}, "away": {"players": [bell]}}
    assert sportradar_people("lineupchange", on_court=on_court) == ("substitution", {"lineup": (AMES, BELL)})
    for wrong in (None, [], {"home": 3}, {"home": {"players": [ames] * 6}}):
        assert sportradar_people("lineupchange", on_court=wrong) == ("substitution", {})


def sent(**fields):
    message = {"game_id": "g", "play_id": 1, "period": 1, "clock": 700, "team": "home"} | fields
    [game] = read_games(json.dumps(message).encode(), refuse)
    return game.plays[0]


@pytest.mark.parametrize("field", PEOPLE[1:-1])
def test_a_pushed_player_is_a_name_an_id_or_both(field):
    for written, read in (
        ("Ames", Player("Ames")),
        ({"id": 0}, Player(id="0")),
        ({"name": "Ames", "id": 1}, AMES),
    ):
        assert people([sent(kind="other", **{field: written})]) == [("other", {field: read})]
    assert field in msgspec.json.schema(Message)["$defs"]["Message"]["properties"]


def test_pushed_timeouts_lineups_and_steals():
    assert sent(kind="timeout", challenge=True).challenge
    assert sent(kind="substitution", lineup=["Ames", {"id": 2}]).lineup == (Player("Ames"), Player(id="2"))
    turnover = sent(kind="turnover", player_id=0, stolen_by="Bell")
    assert (turnover.player_id, turnover.stolen) == ("0", True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"fouled": {}}, "a player needs a `name` or an `id`"),
        ({"fouled": {"number": 4}}, "unknown field `number`"),
        ({"lineup": list("abcdef")}, r"a list of at most 5 - at `\$.lineup`"),
        ({"team": None}, "a substitution needs its `team`"),
    ],
)
def test_a_bad_pushed_player_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        sent(kind="substitution", **fields)


@pytest.mark.parametrize("kind", NEW_KINDS)
def test_the_new_kinds_move_neither_the_state_nor_a_periods_end(kind):
    state, play = before_the_tip(NBA), Play("2", 1, 0.0, kind, "home", home_score=9)
    assert advance(state, play)._replace(home_timeouts=UNKNOWN, away_timeouts=UNKNOWN) == state
    filed = [Play("1", 1, 0.0, "period_end"), play]
    assert in_game_order(filed, NBA) == filed


def test_richer_plays_replace_those_of_an_earlier_release_once():
    edited = [each | {"edited": "2024-11-13T02:30:00Z"} for each in live_actions()]
    plays = live.read_play_by_play(live_document(edited)).plays
    blank = {name: getattr(Play("", 1, 0), name) for name in ADDED}
    stored = [replace(play, kind="other" if play.kind in NEW_KINDS else play.kind, **blank) for play in plays]
    held = PlayList()
    held.apply(held.snapshot(stored, 100.0))
    edit = held.snapshot(plays, 100.0)
    held.apply(msgspec.msgpack.decode(msgspec.msgpack.encode(edit), type=type(edit)[Play]))
    assert held.plays == plays
    assert held.snapshot(plays, 100.0) is held.put(plays) is None

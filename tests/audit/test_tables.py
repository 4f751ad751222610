import datetime
import json

import polars as pl
import pytest

from winprob.errors import InputError
from winprob.tables import csv_bytes, read_table, write_table

CLEAN = "game_id,date,spread,won\n001,2025-01-31,-1.5,true\n002,2025-02-01,12,false\n"
COLUMNS = ["game_id", "date", "spread", "won"]
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": 'The "best games,,,\n,,,\n# Exported: today\n' + CLEAN,
    "markdown fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("true\n", "true\n\n  \n") + ",,,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header as words": CLEAN.replace("game_id,date", "Game ID , DATE"),
    "padded quotes": CLEAN.replace(",-1.5", ', "-1.5"').replace(",12", ", 12 "),
    "month first": CLEAN.replace("2025-01-31", "1/31/25").replace("2025-02-01", "2/1/25"),
    "day first": CLEAN.replace("2025-01-31", "31/01/2025").replace("2025-02-01", "01/02/2025"),
    "month names": CLEAN.replace("2025-01-31", "31 Jan 2025").replace("2025-02-01", '"February 1, 2025"'),
    "serial dates": CLEAN.replace("2025-01-31", "45688").replace("2025-02-01", "45689"),
    "evening tip-off": CLEAN.replace("2025-01-31", "2025-01-31T22:30:00-05:00"),
    "words and minus sign": CLEAN.replace("true", "YES").replace("false", "0").replace("-1.5", "−1.5"),
    "json lines": '{"game_id":"001","date":"2025-01-31","spread":-1.5,"won":true}\n\n'
    '{"won":0,"game_id":"002","date":"2025-02-01","spread":"12"}\n',
    "json array": '[{"game_id":"001","date":"2025-01-31","spread":-1.5,"won":true},\n'
    '{"won":0,"game_id":"002","date":"2025-02-01","spread":12}]',
}
SAVED["json lines with bom and crlf"] = "\ufeff" + SAVED["json lines"].replace("\n", "\r\n")
SAVED["json lines with bare cr"] = SAVED["json lines"].replace("\n", "\r")
SAVED["indented json array"] = json.dumps(json.loads(SAVED["json array"]), indent=2)
SAVED["json field of many shapes"] = (
    SAVED["json lines"].replace("true", 'true,"x":{"a":1}').replace('"12"', '"12","x":[{"a":2}]')
)
SAVED["inches"] = CLEAN.replace("won", "won,height").replace("true", "true,6'5\"")


@pytest.mark.parametrize("columns", [COLUMNS, None])
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form, columns):
    table = read_table(SAVED[form].encode(), columns)
    assert table.text("game_id").to_list() == ["001", "002"]
    assert table.dates("date").to_list() == [datetime.date(2025, 1, 31), datetime.date(2025, 2, 1)]
    assert table.numbers("spread").to_list() == [-1.5, 12]
    assert table.flags("won").to_list() == [True, False]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000", "1,250"], [1234.5, 2000, 1.25]),
        (["1 234,5", "n/a"], [1234.5, None]),
        (["0,125", "1,000"], [0.125, 1]),
        (["600.000", "1.200"], [600, 1.2]),
        (["100", "57.125"], [100, 57.125]),
        (["600", "1.200", "0.5"], [600, 1.2, 0.5]),
    ],
)
def test_other_cells_settle_what_a_comma_or_point_means(cells, numbers):
    text = "a;x\n" + "".join(f"a;{cell}\n" for cell in cells)
    assert read_table(text.encode(), ["a", "x"]).numbers("x").to_list() == numbers


def test_offsets_give_instants():
    table = read_table(b"at,x\n2025-01-31T22:30:00-05:00,1\n2025-02-01 03:30Z,2\n2025-02-01T09:00:00+0530,3")
    assert set(table.datetimes("at")) == {datetime.datetime(2025, 2, 1, 3, 30)}


@pytest.mark.parametrize(
    ("content", "kind", "message"),
    [
        (b'Title\na,x\n"two\nlines",1\n\nb,oops\n', "numbers", "line 6: x is 'oops', which is not a number"),
        (b"a;x\nb;1,234\n", "numbers", "line 2: x is '1,234', where the comma may mark"),
        (b"a,x,y\nb,1,2\nc,0,5,2\n", "numbers", "line 3: 4 cells under 3 column names"),
        (b"a;x\nb;600\nb;1.200\n", "numbers", "line 3: x is '1.200', where the point may mark"),
        (b"a,x\nb,inf\n", "numbers", "line 2: x is 'inf'"),
        (b"a,x\nb,1.5\n", "integers", "line 2: x is '1.5', not a whole number"),
        (b"a,x\nb,01/01/2025\nb,01/02/2025\n", "dates", "line 3: x is '01/02/2025', where the day or the"),
        (b"a,x\nb,soon\n", "dates", "line 2: x is 'soon', not a date"),
        (b"a,x\nb,maybe\n", "flags", "line 2: x is 'maybe'"),
        (b"a,x\nb,\n", "text", "line 2: x is empty"),
        (b"a,y\nb,1\n", "text", r"no column 'x' \(it has a, y\)"),
        (b"x,X\n1,2\n", "text", "two columns named"),
        (b'{"x":1}\n\n{"x":"b"}\n', "numbers", "line 3: x is 'b'"),
        (b'{"x":1}\n{"x":\n', "numbers", "line 2: expected one JSON object"),
        (b'{"x":1}\r\n\r\n{"x":"b"}\r\n', "numbers", "line 3: x is 'b'"),
        (b'[{"x":1},\n\n{"x":"b"}]', "numbers", "row 2: x is 'b'"),
        (b'[{"x":1}, 2]', "numbers", "row 2: expected one JSON object"),
        (b'[{"x":1}, {"x"', "numbers", "expected an array of JSON objects"),
        (b'{"x":"\xe9"}', "text", "not UTF-8"),
        (b'a,x\n1,b\n2,"c\n3,d\n', "text", "line 3: a quote is never closed"),
        (b"a,x\n\xe9,1\n", "text", "not UTF-8"),
        (b"PAR1 cut short", "text", "cannot read"),
        (b"", "text", "is empty"),
    ],
)
def test_an_error_names_the_line_and_the_cause(content, kind, message):
    with pytest.raises(InputError, match=message):
        getattr(read_table(content, ["a", "x"]), kind)("x", required=True)


@pytest.mark.parametrize("name", ["out.csv", "out [1].PARQUET"])
def test_parts_are_written_as_one_table(tmp_path, name):
    write_table((pl.DataFrame({"id": [f"00{n}"], "p": [n / 4]}) for n in range(3)), tmp_path / name)
    table = read_table(tmp_path / name)
    assert table.text("id").to_list() == ["000", "001", "002"]
    assert table.numbers("p").to_list() == [0, 0.25, 0.5]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failed_write_keeps_the_old_file(tmp_path, name):
    def parts():
        yield pl.DataFrame({"p": [0.5]})
        raise InputError("bad game")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="bad game"):
        write_table(parts(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("start", "=+-@\t")
def test_every_formula_mark_is_escaped(start):
    assert csv_bytes(pl.DataFrame({"a": [f"{start}1"], "b": ["x"]})).decode() == f"a,b\n'{start}1,x\n"


def test_text_stays_text_in_a_spreadsheet():
    frame = pl.DataFrame({"text": ["=1+1", "@a", "a=b"], "margin": [-1, 2, 3]})
    assert csv_bytes(frame) == b"text,margin\n'=1+1,-1\n'@a,2\na=b,3\n"

"""Published forecasts, with no pandas first."""

import json
import shlex

import numpy as np
import polars as pl
import pytest

import winprob
from winprob.audit.frames import Columns, read_forecasts
from winprob.errors import InputError
from winprob_services.cli.main import app


def races():
    """Three models' daily forecasts of both parties in four states, in each of two years."""
    random, rows = np.random.default_rng(1), []
    for year in (2020, 2022):
        for state in ("North", "South", "East", "New West"):
            path = random.uniform(0.3, 0.7) + random.normal(0, 0.02, 20).cumsum()
            won = int(random.random() < 0.5)
            for model, shift in (("lite", -0.04), ("classic", 0), ("de luxe", 0.04)):
                for day, p in enumerate((path + shift).round(3), 1):
                    for party, chance, outcome in (("D", p, won), ("R", 1 - p, 1 - won)):
                        rows.append(
                            (year, state, f"{year}-10-{day:02}", model, party, 50 * chance, chance, outcome)
                        )
    return pl.DataFrame(
        rows, ["year", "state", "as_of_date", "model", "party", "votes", "win_pct", "won"], orient="row"
    )


def games():
    random = np.random.default_rng(2)
    p = random.uniform(0.2, 0.8, 60)
    return pl.DataFrame(
        {
            "date": [f"2030-01-{1 + game // 3:02}" for game in range(60)],
            "team1": ["Ants", "Bees", "Cats"] * 20,
            "prob1": p,
            "prob1_outcome": (random.random(60) < p).astype(int),
        }
    )


RACES = races()


@pytest.fixture
def run(capsys):
    def run(*words):
        capsys.readouterr()
        app([*map(str, words), "--json"], result_action="return_value")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    ("table", "given", "series", "rows"),
    [
        (RACES, "", 16, 20),
        (RACES, "--prob win_pct --time as_of_date --series year,state,party", 16, 20),
        (RACES, "--where 'model=De Luxe' --where party=D", 8, 20),
        (
            RACES,
            "--where model=lite --where party=D --where year=2022.0 --where state=North --where state=East",
            2,
            20,
        ),
        (games(), "", 60, 1),
        (games().drop("date"), "", 60, 1),
    ],
)
def test_the_command_in_the_message_works(tmp_path, run, table, given, series, rows):
    table.write_csv(file := tmp_path / "my forecasts.csv")
    with pytest.raises(InputError, match="this reads it: winprob audit") as doubt:
        run("audit", file, *shlex.split(given))
    report = run(*shlex.split(str(doubt.value).rpartition("this reads it: winprob")[2]))
    assert (report["series"], report["rows_per_series"]) == (series, rows)


def test_for_a_frame_the_message_gives_arguments():
    with pytest.raises(InputError) as doubt:
        winprob.audit_table(RACES, where={"party": "R", "year": [2020]})
    arguments = eval(f"dict({str(doubt.value).rpartition('this reads it: ')[2]})")
    assert winprob.audit_table(RACES, **arguments)["series"] == 4


def test_a_column_that_only_some_series_need_is_added_to_their_name_and_picks_no_rows():
    usual = RACES.filter(model="lite", year=2020, party="D").with_columns(special=False)
    special = usual.filter(state="North").with_columns(pl.col("win_pct") / 2, special=True)
    with pytest.raises(
        InputError, match=r"this reads it: series='state,special', time='as_of_date', prob='win_pct'$"
    ):
        winprob.audit_table(pl.concat([usual, special]), series="state", time="as_of_date", prob="win_pct")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("model=best", "no row has model=best; it has 'lite', 'classic', 'de luxe'"),
        ("kind=lite", "has no column 'kind'.*check --where"),
        ("model", "give COLUMN=VALUE"),
        ("model!=lite", "give COLUMN=VALUE"),
    ],
)
def test_a_condition_that_cannot_be_met_is_named(where, message):
    with pytest.raises(InputError, match=message):
        read_forecasts(RACES, Columns(where=[where]))


def read(tmp_path, rows, **columns):
    (tmp_path / "f.csv").write_text("game_id,t,prob,outcome\n" + "\n".join(rows.split()))
    table = read_forecasts(tmp_path / "f.csv", Columns(**columns))
    return table.paths.p.tolist(), table.paths.outcome.tolist(), *table.left_out.values()


@pytest.mark.parametrize("blank", ["", "NA", "NaN", "null", "#N/A"])
def test_rows_with_no_probability_are_counted_and_may_still_state_the_outcome(tmp_path, blank):
    rows = f"a,0,{blank}, a,1,0.6, a,NA,{blank},1 b,0,{blank},0 c,0,0.3,0"
    assert read(tmp_path, rows) == ([0.6, 0.3], [1, 0], 3, 0)


@pytest.mark.parametrize(
    "words", ["1 0 0.5", "1.0 0.0 .50", "W L T", "won lost Draw", "1 -1 0", "+1 −1 tie", "1.0 -1.0 0.0"]
)
def test_a_drawn_game_is_left_out_and_counted(tmp_path, words):
    won, lost, drawn = words.split()
    rows = f"a,0,0.6,{won} b,0,0.5, b,1,0.4,{drawn} c,0,0.3,{lost}"
    assert read(tmp_path, rows) == ([0.6, 0.3], [1, 0], 0, 1)


def test_a_rare_minus_one_among_zeros_may_not_be_a_loss(tmp_path):
    with pytest.raises(InputError, match="line 5: outcome is '-1', and others are 0"):
        read(tmp_path, "a,0,0.6,1 b,0,0.5,0 c,0,0.5,0 d,0,0.5,-1")


@pytest.mark.parametrize(
    ("high", "middle"), [("1.0000000000000007", 0.5), ("1.0000001", 1), ("100.00000001", 50)]
)
def test_rounding_errors_are_read(tmp_path, high, middle):
    p, *_ = read(tmp_path, f"a,0,-1e-17,1 a,1,{middle},1 a,2,{high},1 a,3,{high},1")
    assert p == [0, min(middle, 1) if middle <= 1 else 0.5, 1, 1]


def test_more_than_a_rounding_error_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 4: prob is '1\.001'"):
        read(tmp_path, "a,0,0.5,1 a,1,0.6,1 a,2,1.001,1")


def test_the_summary_counts_what_was_left_out(tmp_path, capsys):
    read(tmp_path, "a,0,0.6,1 a,1,,1 a,2,NA,1 b,0,0.5,0.5")
    app(["audit", str(tmp_path / "f.csv")], result_action="return_value")
    assert "Left out: 2 rows with no probability and 1 drawn series." in capsys.readouterr().out


def test_a_column_that_is_called_row_is_still_a_column():
    table = {"row": ["a", "a", "b"], "t": [0, 1, 0], "p": [0.5, 0.6, 0.7]}
    assert read_forecasts(table, Columns(series="row")).paths.lengths.tolist() == [2, 1]

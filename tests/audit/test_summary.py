import json
import math
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.audit.made import brownian
from winprob.audit import (
    Paths,
    Summary,
    audit,
    figures,
    reached_and_lost,
    report,
    summarize_each,
    summarize_game,
    summarize_games,
    summarize_series,
    total,
)
from winprob.audit.frames import read_forecasts
from winprob.audit.measuring import summarize_all
from winprob.audit.summary import SIZE, SPANS
from winprob.errors import InputError
from winprob.game.rows import Row
from winprob.models import load_model
from winprob.simulate.scored import draw_scored
from winprob.tables import write_table

COLLAPSE = [Row("1", 1, 720, 0.6), Row("2", 2, 0, 0.996), Row("3", 4, 30, 0.4), Row("4", 4, 0, 0.0)]
# One forecast of 0.7 that came true, as version 1 stores it.
STORED = (
    "01780163600402564626461082014918835110c8b204e25e20564e61838b338264d445444456bf8cacd465200e30e252c6c6"
    "ccc4cac8317775e5a43845a01531d7ef469c8b89b9abaa7a0d4222590b661a1b238b9c3d7b16ce9d2af9b9f0c1d233408bfa"
    "176f5dd1d1dfbff5f0e12008896ef9e6cdc82267ce80344180dd035fdfe2c83420e750418be9a543875a2e5f5681903025d8"
    "696443de7ffbc3c2fd9e1ba89095978191899595414c8c034262d70c13d5d1d1813119feffffcfc000441481616608008dd3"
    "4a77"
)
STORED_PLACES = {
    "bets": 0,
    "series": 12,
    "finished": 13,
    "rows": 14,
    "wrongly_certain": 15,
    "movement": 16,
    "scores": 21,
    "scored": 57,
    "bins": 81,
    "bins_p": 561,
    "selections": 681,
    "selections_p": 709,
    "crossings": 716,
    "crossings_p": 732,
    "stage_ends": 736,
    "forecasts": 816,
    "favourites": 2818,
    "peaks": 3819,
    "peak_ranks": 5821,
    "games": 15821,
}

probabilities = st.floats(0, 1) | st.sampled_from([0, 0.01, 0.5, 0.99, 1])
any_series = st.lists(
    st.tuples(st.lists(probabilities, min_size=1, max_size=12), st.sampled_from([True, False, None])),
    min_size=1,
    max_size=6,
)


def test_one_game_worked_by_hand():
    result = figures(summarize_game(COLLAPSE, False))
    assert (result["rows"], result["noun"]) == (3, "games")
    assert result["brier"] == pytest.approx((0.6**2 + 0.996**2 + 0.4**2) / 3)
    assert result["log_loss"] == pytest.approx(-math.log(0.4 * 0.004 * 0.6) / 3)
    assert result["movement_ratio"] == pytest.approx((0.396**2 + 0.596**2 + 0.4**2) / 0.24)
    assert result["peak_ks"] == pytest.approx(2 - 1 / 0.996, abs=1e-4)
    assert [(at["lost"], round(at["expected"], 6)) for at in result["crossings"]] == [(1, 0.004)] * 4
    bins = {
        name: [cell["from"] for cell in quarter["bins"]] for name, quarter in result["calibration"].items()
    }
    assert bins == {"Q1": [0.6], "Q2": [0.95], "Q3": [], "Q4": [0.4], "OT": [], "all": [0.4, 0.6, 0.95]}


def test_sides_that_reached_a_level_and_lost():
    summed = summarize_game(COLLAPSE, False) + summarize_series([0, 1], [0.5, 0.003], False)
    assert figures(summed)["noun"] == "series"
    assert [reached_and_lost(summed, x) for x in (0.6, 0.996, 0.997, 0.998)] == [
        (3, 1),
        (2, 1),
        (1, 0),
        (0, 0),
    ]


@given(any_series)
def test_a_batch_equals_its_series_one_at_a_time(series):
    paths = Paths.of(*zip(*series, strict=True))
    alone = [summarize_series(range(len(p)), p, outcome) for p, outcome in series]
    assert summarize_each(paths) == alone
    assert summarize_all(paths)[0] == total(alone)
    assert json.dumps(audit(paths), allow_nan=False) == json.dumps(report(alone))


@given(any_series)
def test_sums_are_exact_in_any_order_and_survive_storage(series):
    summaries = summarize_each(Paths.of(*zip(*series, strict=True)))
    summed = sum(reversed(summaries), Summary())
    assert Summary.from_bytes(summed.to_bytes()) == total(summaries)
    assert Summary.from_bytes((-summaries[0]).to_bytes()) + summed == total(summaries[1:])
    assert summed - summed == Summary() != summed


@pytest.mark.parametrize("name", ["table.csv", "table.parquet"])
def test_live_summaries_equal_the_audit_of_the_written_table(tmp_path, name):
    batches = list(draw_scored(40, 1, load_model("possession")))
    write_table((batch.table() for batch in batches), tmp_path / name)
    games = [(rows, rows[-1].p_home == 1) for batch in batches for _, rows in batch.games]
    live = [summarize_game(*game) for game in games]
    assert live == summarize_games(games) == summarize_each(read_forecasts(tmp_path / name).paths)
    assert max(len(summary.to_bytes()) for summary in live) < 2500


def test_the_first_stored_form_still_opens():
    assert {name: span.start for name, span in SPANS.items()} == STORED_PLACES
    result = figures(Summary.from_bytes(bytes.fromhex(STORED)))
    assert (result["series"], result["rows"], result["brier"]) == (1, 1, pytest.approx(0.09))


def test_a_field_from_a_later_release_is_skipped():
    later = Summary(np.array([SPANS["series"].start, SIZE], np.uint16), np.array([3, 9]))
    assert total([Summary.from_bytes(later.to_bytes())]).series == 3


@pytest.mark.parametrize("stored", [b"", b"\x02" + zlib.compress(b""), b"\x01junk"])
def test_an_unknown_stored_form_is_refused(stored):
    with pytest.raises(ValueError, match="damaged"):
        Summary.from_bytes(stored)


def test_no_games_give_a_report_without_figures():
    empty = json.loads(json.dumps(report([]), allow_nan=False))
    assert (empty["verdict"], empty["series"], empty["brier"]) == ("too little data", 0, None)


def test_batches_do_not_change_a_summary():
    paths = brownian(80)
    assert len(list(paths.batches())) > 1
    assert summarize_each(paths) == [summarize_each(paths.take(np.array([game])))[0] for game in range(80)]


@pytest.mark.parametrize(
    "arguments",
    [
        ([],),
        ([[]],),
        ([[1.5]],),
        ([[math.nan]],),
        ([[0.5]], [2]),
        ([[0.5]], [1, 0]),
        ([[0.5]], [1], [[0, 1]]),
    ],
)
def test_impossible_arrays_are_refused(arguments):
    with pytest.raises(InputError):
        Paths.of(*arguments)


def test_the_services_need_no_heavy_library():
    code = "import sys, winprob.audit as a, winprob.charts;"
    code += "a.audit(a.Paths.of([[1]], [1])); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert {"numpy", "polars", "plotly", "scipy"}.intersection(modules) == {"numpy"}

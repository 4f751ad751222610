"""Results in a notebook, and the worked example."""

import ast
import json
import re
import sys
from types import SimpleNamespace

import pandas as pd
import plotly.graph_objects as go
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import winprob
from tests.feeds.nba_samples import GAME, live_actions, v2_table
from tests.needs import ROOT, program, real_data

HOSTILE = '</script></iframe><img src="x" onerror="throw 1"> &amp;'


def shown_by(source):
    """What a notebook would show below each cell, and the names that the cells leave."""
    names, shown = {}, []
    for cell in re.split(r"^# %%.*$", source, flags=re.MULTILINE):
        for statement in (body := ast.parse(cell).body):
            if statement is body[-1] and isinstance(statement, ast.Expr):
                shown.append(eval(ast.unparse(statement), names))
            else:
                exec(ast.unparse(statement), names)
    return shown, names


def test_the_example_goes_from_nba_apis_frames_to_a_chart_and_an_audit(monkeypatch):
    season = pl.scan_parquet(real_data("leagues/nba/plays_2025-26_v3.parquet")).head(25_000).collect()
    games = iter(season.partition_by("gameId"))

    def endpoint(game_id):
        frame = pd.DataFrame(next(games).with_columns(gameId=pl.lit(game_id)).to_dict(as_series=False))
        return SimpleNamespace(get_data_frames=lambda: [frame])

    monkeypatch.setitem(sys.modules, "nba_api.stats.endpoints", SimpleNamespace(PlayByPlayV3=endpoint))
    source = (ROOT / "examples" / "notebook.py").read_text("utf-8")
    shown, names = shown_by(source.replace("PAUSE_S = 0.6", "PAUSE_S = 0"))
    assert [type(each).__name__ for each in shown] == [
        *("DataFrame", "Figure", "DataFrame", "Audit", "DataFrame", "str")
    ]
    audit = names["audit"]
    assert (audit["finished"], audit["verdict"], names["bold"]["fault"]) == (40, "consistent", "too bold")
    drawn = names["scored"].filter(game_id=names["wildest"])
    assert names["figure"].plotly["data"][0]["y"] == drawn["p_home"].to_list()


def test_a_chart_and_an_audit_draw_themselves_offline_and_keep_text_as_text(tmp_path):
    scored = winprob.score(v2_table()).with_columns(text=pl.lit(HOSTILE))
    audit = winprob.audit_table(scored.rename({"p_home": HOSTILE}), prob=HOSTILE)
    outputs = winprob.chart(scored)._repr_html_() + audit._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{outputs}", "utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: "notebook.html" in request.url or trouble.append(request.url))
        page.goto((tmp_path / "notebook.html").as_uri())
        for frame, charts in zip(page.frames[1:], (1, len(audit.charts)), strict=True):
            frame.wait_for_function(f"document.querySelectorAll('.cartesianlayer').length == {charts}")
            frame.wait_for_function("document.documentElement.scrollHeight <= innerHeight")
            assert frame.locator(".modebar-btn, img").count() == 0
        assert HOSTILE in page.frames[2].locator("h1").text_content()
        assert trouble == []


def test_an_audit_is_still_a_dictionary_and_has_frames(tmp_path):
    forecasts = pd.DataFrame({"p": [0.81, 0.82, 0.83, 0.84, None], "won": [1, 1, 1, 0, 1]})
    with pytest.warns(UserWarning, match="Left out: 1 row with no probability"):
        audit = winprob.audit_table(forecasts, series="row")
    assert json.loads(json.dumps(audit))["series"] == 4
    bins = audit.calibration.filter(quarter="all")
    assert bins.select("from", "series", "observed").rows() == [(0.8, 4, 0.75)]
    assert bins["low"][0] < 0.75 < bins["high"][0]
    assert audit.crossings.filter(level=0.75).select("series", "lost").row(0) == (4, 1)
    assert all(go.Figure(figure.plotly).data for figure in audit.charts.values())
    audit.save(tmp_path / "audit.html")
    assert audit["sentence"] in (tmp_path / "audit.html").read_text("utf-8")


def test_a_chart_is_of_one_game(tmp_path):
    winprob.score(v2_table(GAME, "0022400003")).write_csv(tmp_path / "scored.csv")
    with pytest.raises(winprob.InputError, match=f'has 2 games; name one, as in game_id="{GAME}"'):
        winprob.chart(tmp_path / "scored.csv")
    [line] = winprob.chart(tmp_path / "scored.csv", GAME).plotly["data"]
    assert (line["x"][-1], line["y"][-1]) == (48, 1)
    assert line["text"][-2] == "Q4 0:01, home 3, away 2<br>Ames 3PT Jump Shot (3 PTS)"


def test_pandas_keeps_columns_in_its_index_and_lists_in_its_cells():
    frame = pd.DataFrame(live_actions()).assign(game_id=GAME)
    scored = winprob.score(frame)
    assert scored.select("home_score", "away_score", "phase").row(-1) == (3, 2, "final")
    assert winprob.score(frame.set_index(["game_id", "actionNumber"])).equals(scored)
    assert winprob.score(frame.to_dict("list")).equals(scored)

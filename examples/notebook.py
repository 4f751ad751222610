# %% [markdown]
# # From nba_api to a chart and an audit
#
# Open this file as a notebook in VS Code, or in JupyterLab with Jupytext. It needs `pip install nba_api`.

# %%
import time

import pandas as pd
import polars as pl
from nba_api.stats.endpoints import PlayByPlayV3

import winprob

GAMES = 40  # A verdict needs 30.
PAUSE_S = 0.6  # stats.nba.com stops answering those who ask faster.

# %% [markdown]
# The first games of 2024-25, as nba_api gives them. `winprob.score` knows a format by its columns.

# %%
frames = []
for number in range(1, GAMES + 1):
    frames.append(PlayByPlayV3(game_id=f"00224{number:05}").get_data_frames()[0])
    time.sleep(PAUSE_S)
plays = pd.concat(frames)

scored = winprob.score(plays)
scored.select("game_id", "period", "clock", "home_score", "away_score", "p_home", "text").tail()

# %% [markdown]
# With no betting lines, the teams are taken as even. To give some, pass `games=` a table of `game_id` and
# `home_spread`. Which game swung the most, and on which plays?

# %%
games = winprob.score(plays, summary=True).sort("excitement", descending=True)
wildest = games["game_id"][0]
figure = winprob.chart(scored, wildest)
figure

# %%
scored.filter(game_id=wildest).top_k(5, by=pl.col("wpa").abs()).select("period", "clock", "wpa", "text")

# %% [markdown]
# Can these probabilities be believed? The audit draws its verdict and its charts.

# %%
audit = winprob.audit_table(scored)
audit

# %%
audit.calibration.filter(quarter="all")

# %% [markdown]
# It takes anyone's forecasts. This one squares our odds, and so is too sure of whoever leads.

# %%
p = pl.col("p_home")
bold = winprob.audit_table(scored.with_columns(bold=p**2 / (p**2 + (1 - p) ** 2)), prob="bold")
bold["sentence"]

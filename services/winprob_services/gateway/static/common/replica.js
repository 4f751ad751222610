// Timelines and sparklines: fetched once, then kept right by the stream's splices.

import { gamePath, get, refresher, request } from "./api.js";

const PAUSE_MS = 700; // A run of corrections or a backfill asks for one fetch, not one each.

/** `apply(value, update)` edits the fetched value, and returns false if it must be fetched again. */
function replica(load, apply, changed) {
  let missed = null; // The updates that came while a fetch was on its way.
  const copy = {
    value: null,
    follow(event, update) {
      if (event === "snapshot") reload();
      if (event !== "game") return;
      missed?.push(update);
      if (copy.value && !apply(copy.value, update)) reload();
    },
  };
  const settle = (value) => {
    const updates = missed;
    [copy.value, missed] = [value, null];
    if (value) for (const update of updates) copy.follow("game", update);
    changed();
  };
  const reload = refresher(
    () => {
      missed = [];
      return load();
    },
    settle,
    () => settle(null),
    PAUSE_MS,
  );
  reload();
  return copy;
}

/** One forecaster's `{version, rows}` of one game. */
export function timeline(id, forecaster, changed) {
  async function load() {
    const response = await request(gamePath(id, "timeline"), { forecaster });
    return { version: Number(response.headers.get("Winprob-Version")), rows: await response.json() };
  }
  function apply(held, { game, splices }) {
    if (game.game_id !== id || game.version <= held.version) return true;
    for (const { start, rows } of splices.filter((splice) => splice.forecaster === forecaster)) {
      if (!rows || start > held.rows.length) return false;
      held.rows.splice(start, Infinity, ...rows);
    }
    held.version = game.version;
    return true;
  }
  return replica(load, apply, changed);
}

/** `{version, points}` for each of tonight's games. They are thinned, so only an append can be applied. */
export function sparklines(changed) {
  function apply(held, { game, splices }) {
    if (!Object.hasOwn(held, game.game_id)) return false;
    const line = held[game.game_id];
    const own = splices.find((splice) => splice.forecaster === game.forecaster);
    if (!own || game.version <= line.version) return true;
    if (!own.rows || own.start !== line.rows) return false;
    line.points.push(...own.rows.map((row) => [row.elapsed, row.p_home]));
    Object.assign(line, { version: game.version, rows: game.rows });
    return true;
  }
  return replica(() => get("sparklines"), apply, changed);
}

// A game and its rows as they would be between two even teams.

import { points } from "./story.js";

/**
 * Nothing, if their forecaster does not say.
 * @param {Row[]} rows @returns {Row[] | undefined}
 */
export function evenRows(rows) {
  if (rows.some((row) => row.p_home_no_spread === null)) return;
  return rows.map((row, i) => {
    const [before, p_home] = [rows[i - 1] ?? row, row].map((one) => Number(one.p_home_no_spread));
    const wpa = (p_home - before) * (row.team === "away" ? -1 : 1);
    const { home_pct_no_spread: home_pct, away_pct_no_spread: away_pct } = row;
    return { ...row, p_home, home_pct, away_pct, wpa, wpa_text: points(wpa) };
  });
}

/**
 * What is known only with the spread, such as the next event's worth, is left out.
 * @param {Game} game @param {Row[]} rows From `evenRows`. @returns {Game}
 */
export function evenGame(game, rows) {
  const last = rows[rows.length - 1];
  const highest = rows.reduce((best, row) => (row.p_home >= best.p_home ? row : best));
  const lowest = rows.reduce((best, row) => (row.p_home <= best.p_home ? row : best));
  const away_percent = parseFloat(last.away_pct);
  /** @type {Partial<Game["display"]>} */
  const chances = {
    home_pct: last.home_pct,
    away_pct: last.away_pct,
    away_percent,
    favourite: away_percent === 50 ? "" : away_percent > 50 ? "away" : "home",
    home_peak: highest.home_pct,
    away_peak: lowest.away_pct,
  };
  const display = { ...game.display, ...(game.display.home_pct && chances) };
  return {
    ...game,
    p_pregame: null,
    situation: "",
    display: { ...display, spread: "Without the spread", leverage: "", what_if: [] },
  };
}

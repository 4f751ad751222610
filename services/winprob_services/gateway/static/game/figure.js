// What the chart shows of a game, in the axes' own units.

import { gameTime, realTime } from "./axis.js";

/**
 * @typedef {object} View
 * @property {Game} game
 * @property {Row[]} rows
 * @property {{ name: string, colour: string, rows: Row[] }[]} others The other forecasters.
 * @property {Row[]} biggest
 * @property {boolean} real Whether the axis is real time.
 * @property {boolean} even Whether the spread has been left out of the game and its rows.
 * @property {boolean} maxima
 * @property {string[]} marks
 */
/** @typedef {ReturnType<typeof figureOf>} Figure */

/**
 * `x` is where each row goes, `end` is where the axis stops, and `before` is the chance at the tip-off.
 * @param {View} view
 */
export function figureOf(view) {
  const { game, rows } = view;
  const axis = (view.real ? realTime : gameTime)(game, rows);
  return {
    ...view,
    axis,
    x: axis.place(rows),
    end: axis.spans.at(-1)?.to || 1,
    before: game.p_pregame ?? rows[0]?.p_home ?? game.p_home,
    others: view.others.map((other) => ({ ...other, x: axis.place(other.rows) })),
  };
}

/** @param {Pick<View, "rows">} view @param {string} [id] */
export const indexOf = ({ rows }, id) => rows.findIndex((row) => row.play_id === id);

/**
 * The row nearest to a place on the axis. Of those at one instant it is the biggest, not a substitution.
 * @param {Figure} figure @param {number} place @returns {Row | undefined}
 */
export function nearest({ rows, x }, place) {
  /** @type {(i: number, j: number) => number} */
  const compare = (i, j) =>
    Math.abs(x[i] - place) - Math.abs(x[j] - place) || Math.abs(rows[j].wpa) - Math.abs(rows[i].wpa);
  return rows[rows.reduce((best, _, i) => (compare(i, best) < 0 ? i : best), 0)];
}

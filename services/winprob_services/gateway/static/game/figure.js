// A game as a plotly figure: the probability above, the margin below, the home side upward in both.

import { colours } from "../common/colours.js";
import { SIDES } from "../common/graphics.js";
import { plain, shade } from "../common/plot.js";
import { gameTime, realTime, ticks } from "./axis.js";
import { labels } from "./labels.js";
import { layout } from "./layout.js";

/**
 * What the chart shows.
 * @typedef {object} View
 * @property {Game} game
 * @property {Row[]} rows
 * @property {{ name: string, colour: string, rows: Row[] }[]} others The other forecasters.
 * @property {Row[]} biggest
 * @property {boolean} real Whether the axis is real time.
 * @property {boolean} even Whether the spread is left out.
 * @property {boolean} maxima
 * @property {string[]} marks
 */
/** @typedef {{ x: number[], y: number[] }} Line */

export const OTHER_COLOURS = ["#ffffff", "#6ee7f0", "#f5a8e8", "#c6f06e"];

/** @param {Row[]} rows */
export const byPlayId = (rows) => new Map(rows.map((row) => [row.play_id, row]));

const SIGN = { home: 1, away: -1 };

/**
 * Trace 0 has one point for each row and carries the hover labels. Probabilities are drawn less a half.
 * @param {View} view @param {number[] | false} zoom
 */
export function figure(view, zoom = false) {
  const { game, rows, real, even } = view;
  const axis = (real ? realTime : gameTime)(game, rows);
  const kit = colours(game);
  const x = axis.place(rows);
  const y = rows.map((row) => (even ? (row.p_home_no_spread ?? row.p_home) : row.p_home) - 0.5);
  const before = even ? (y[0] ?? 0) : (game.p_pregame ?? rows[0]?.p_home ?? game.p_home) - 0.5;
  const path = { x: [0, ...x], y: [before, ...y] };
  const margins = rows.map((row) => (row.home_score ?? 0) - (row.away_score ?? 0));
  const others = view.others.map((other) => ({
    ...other,
    x: axis.place(other.rows),
    byId: byPlayId(other.rows),
  }));
  const big = view.biggest.map((row) => rows.indexOf(row));
  const data = [
    hoverable(rows, x, y, labels(view, x, others)),
    ...SIDES.flatMap((side) => probability(withCrossings(path), side, kit[side])),
    ...SIDES.map((side) => margin(x, margins, side, kit[side])),
    ...(view.maxima ? SIDES.map((side) => maximum({ x, y }, side, kit[side])) : []),
    ...others.map(({ name, colour, ...other }) => ({
      name: plain(name),
      showlegend: true,
      x: other.x,
      y: other.rows.map((row) => row.p_home - 0.5),
      line: { color: colour, width: 1.5, dash: "2px,3px" },
    })),
    {
      name: "now",
      x: game.status === "final" ? [] : path.x.slice(-1),
      y: path.y.slice(-1),
      mode: "markers",
      marker: { color: shade("text"), size: 10, line: { color: "#ffffff44", width: 7 } },
    },
    {
      name: "biggest",
      x: big.map((i) => x[i]).reverse(),
      y: big.map((i) => y[i]).reverse(),
      text: big.map((_, place) => `<b>${place + 1}</b>`).reverse(),
      mode: "markers+text",
      marker: { color: shade("text"), size: 17, line: { color: shade("panel"), width: 2 } },
      textfont: { color: shade("ground"), size: 10 },
    },
  ];
  const traces = data.map((trace) => ({
    mode: "lines",
    hoverinfo: "skip",
    showlegend: false,
    cliponaxis: false,
    ...trace,
  }));
  return { data: traces, layout: layout(view, axis.spans, ticks(axis.spans, zoom, rows, x), margins) };
}

/**
 * Of the plays at one instant plotly shows the last, so the biggest goes last, not a substitution.
 * @param {Row[]} rows @param {number[]} x @param {number[]} y @param {string[]} texts
 */
function hoverable(rows, x, y, texts) {
  const order = [...rows.keys()].sort((i, j) => x[i] - x[j] || Math.abs(rows[i].wpa) - Math.abs(rows[j].wpa));
  /** @type {<T>(values: T[]) => T[]} */
  const sorted = (values) => order.map((i) => values[i]);
  const customdata = sorted(rows).map((row) => row.play_id);
  return {
    x: sorted(x),
    y: sorted(y),
    customdata,
    hovertext: sorted(texts),
    hoverinfo: "text",
    line: { width: 0 },
  };
}

/**
 * The path with a point wherever it crosses the middle, so that each side's colour ends exactly there.
 * @param {Line} path
 */
function withCrossings({ x, y }) {
  const points = y.flatMap((now, i) =>
    now * y[i - 1] < 0
      ? [
          [x[i] - ((x[i] - x[i - 1]) * now) / (now - y[i - 1]), 0],
          [x[i], now],
        ]
      : [[x[i], now]],
  );
  return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
}

/** @param {number[]} values @param {Side} side @param {0 | null} otherwise */
const part = (values, side, otherwise) =>
  values.map((value) => (value * SIGN[side] >= 0 ? value : otherwise));

/** @param {Line} path @param {Side} side @param {string} color */
function probability({ x, y }, side, color) {
  return [
    { x, y: part(y, side, 0), line: { width: 0 }, fill: "tozeroy", fillcolor: `${color}40` },
    { name: side, x, y: part(y, side, null), line: { color, width: 2.2 } },
  ];
}

/** @param {number[]} x @param {number[]} margins @param {Side} side @param {string} color */
function margin(x, margins, side, color) {
  const look = { line: { width: 0, shape: "hv" }, fill: "tozeroy", fillcolor: `${color}b0` };
  return { name: `${side} margin`, x, y: part(margins, side, 0), yaxis: "y2", ...look };
}

/** @param {Line} path @param {Side} side @param {string} color */
function maximum({ x, y }, side, color) {
  let best = -Infinity;
  const peaks = y.map((value) => SIGN[side] * (best = Math.max(best, SIGN[side] * value)));
  return { name: `${side} maximum`, x, y: peaks, line: { color, width: 1.3, dash: "6px,4px", shape: "hv" } };
}

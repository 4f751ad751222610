// A game as a plotly figure: the probability above, the margin below, the home side upward in both.

import { colours } from "../common/colours.js";
import { SIDES } from "../common/graphics.js";
import { scoreLine } from "../common/parts.js";
import { plain } from "../common/plot.js";
import { gameTime, realTime, ticks } from "./axis.js";
import { gain } from "./story.js";

export const OTHER_COLOURS = ["#ffffff", "#6ee7f0", "#f5a8e8", "#c6f06e"];

export const byPlayId = (rows) => new Map(rows.map((row) => [row.play_id, row]));

const SIGN = { home: 1, away: -1 };
const LINE_LENGTH = 42;
const style = getComputedStyle(document.documentElement);
export const shade = (name) => style.getPropertyValue(`--${name}`).trim();

/** Trace 0 has one point for each row and carries the hover labels. Probabilities are drawn less a half. */
export function figure(view, zoom) {
  const { game, rows, real, even } = view;
  const axis = (real ? realTime : gameTime)(game, rows);
  const kit = colours(game);
  const x = axis.place(rows);
  const y = rows.map((row) => (even ? (row.p_home_no_spread ?? row.p_home) : row.p_home) - 0.5);
  const before = even ? (y[0] ?? 0) : (game.p_pregame ?? rows[0]?.p_home ?? game.p_home) - 0.5;
  const path = { x: [0, ...x], y: [before, ...y] };
  const margins = rows.map((row) => row.home_score - row.away_score);
  const others = view.others.map((other) => ({ ...other, x: axis.place(other.rows), byId: byPlayId(other.rows) }));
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
  const traces = data.map((trace) => ({ mode: "lines", hoverinfo: "skip", showlegend: false, cliponaxis: false, ...trace }));
  return { data: traces, layout: layout(view, axis.spans, ticks(axis.spans, zoom, rows, x), margins) };
}

/** Of the plays at one instant plotly shows the last, so they go in order of size: the basket, not the substitution. */
function hoverable(rows, x, y, texts) {
  const order = [...rows.keys()].sort((i, j) => x[i] - x[j] || Math.abs(rows[i].wpa) - Math.abs(rows[j].wpa));
  const sorted = (values) => order.map((i) => values[i]);
  const customdata = sorted(rows).map((row) => row.play_id);
  return { x: sorted(x), y: sorted(y), customdata, hovertext: sorted(texts), hoverinfo: "text", line: { width: 0 } };
}

/** The path with a point wherever it crosses the middle, so that each side's colour ends exactly there. */
function withCrossings({ x, y }) {
  const points = y.flatMap((now, i) =>
    now * y[i - 1] < 0 ? [[x[i] - ((x[i] - x[i - 1]) * now) / (now - y[i - 1]), 0], [x[i], now]] : [[x[i], now]],
  );
  return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
}

const part = (values, side, otherwise) => values.map((value) => (value * SIGN[side] >= 0 ? value : otherwise));

function probability({ x, y }, side, color) {
  return [
    { x, y: part(y, side, 0), line: { width: 0 }, fill: "tozeroy", fillcolor: `${color}40` },
    { name: side, x, y: part(y, side, null), line: { color, width: 2.2 } },
  ];
}

function margin(x, margins, side, color) {
  const look = { line: { width: 0, shape: "hv" }, fill: "tozeroy", fillcolor: `${color}b0` };
  return { name: `${side} margin`, x, y: part(margins, side, 0), yaxis: "y2", ...look };
}

function maximum({ x, y }, side, color) {
  let best = -Infinity;
  const peaks = y.map((value) => SIGN[side] * (best = Math.max(best, SIGN[side] * value)));
  return { name: `${side} maximum`, x, y: peaks, line: { color, width: 1.3, dash: "6px,4px", shape: "hv" } };
}

/** A row in words: the moment and score, both chances, the play, and what it was worth. */
export function describe({ game, even }, row) {
  const { display } = game;
  const { side, points } = gain(row);
  return {
    moment: [row.when, scoreLine(game, row)].filter(Boolean).join(" · "),
    chances: chances(game, row, even ? "_no_spread" : ""),
    play: row.text,
    worth: !even && Number(points) ? `${display[side]} ${points} on the play` : "",
  };
}

const chances = ({ display }, row, suffix = "") => SIDES.map((side) => `${display[side]} ${row[`${side}_pct${suffix}`]}`).join("   ");

function labels(view, x, others) {
  const wrap = new RegExp(`\\S.{0,${LINE_LENGTH}}(?=\\s|$)|\\S{1,${LINE_LENGTH}}`, "g");
  const faint = (text) => text && `<span style="color:${shade("muted")}">${plain(text)}</span>`;
  return view.rows.map((row, i) => {
    const { moment, chances: ours, play, worth } = describe(view, row);
    const theirs = others.map((other) => {
      const latest = other.byId.get(row.play_id) ?? other.rows[other.x.findLastIndex((at) => at <= x[i])];
      return latest && faint(`${other.name}: ${chances(view.game, latest)}`);
    });
    const lines = [faint(moment), `<b>${plain(ours)}</b>`, ...(play.match(wrap) ?? []).map(plain), faint(worth), ...theirs];
    return lines.filter(Boolean).join("<br>");
  });
}

function layout({ game, real }, spans, xTicks, margins) {
  const lead = 5 * Math.ceil(Math.max(1, ...margins.map(Math.abs)) / 5);
  const fixed = { fixedrange: true, gridcolor: "#ffffff10", zerolinecolor: "#56637d", ticklabelstandoff: 6 };
  const corner = (text, yref, y, font) => ({
    text, font, xref: "paper", x: 0, xshift: 6, xanchor: "left", yref: `${yref} domain`, y, yanchor: y ? "top" : "bottom", showarrow: false,
  });
  const name = (side) => `<b>${plain(game.display[`${side}_name`])}</b>`;
  const large = { size: 15, color: shade("text") };
  return {
    // plotly keeps a user's zoom for as long as this and the axis's `range` stay the same, so the limits go elsewhere.
    uirevision: String(real),
    xaxis: {
      autorangeoptions: { minallowed: 0, maxallowed: spans.at(-1).to || 1 },
      anchor: "y2",
      ...xTicks,
      automargin: true,
      fixedrange: matchMedia("(pointer: coarse)").matches, // A finger scrolls the page.
      showgrid: false,
      zeroline: false,
      showspikes: true, spikemode: "across", spikesnap: "data", spikecolor: shade("muted"), spikethickness: -1, spikedash: "solid",
    },
    yaxis: { ...fixed, domain: [0.26, 1], range: [-0.52, 0.52], tickvals: [-0.5, -0.25, 0, 0.25, 0.5], ticktext: ["100", "75", "50", "75", "100"] },
    yaxis2: { ...fixed, domain: [0, 0.2], range: [-lead, lead], tickvals: [-lead, 0, lead], ticktext: [`+${lead}`, "0", `+${lead}`] },
    shapes: spans.flatMap(({ from, to }) => [[0.26, 1], [0, 0.2]].map(([y0, y1]) => ({
      type: "rect", layer: "below", x0: from, x1: to, yref: "paper", y0, y1, fillcolor: "#ffffff04", line: { color: shade("rule"), width: 1 },
    }))),
    annotations: [corner(name("home"), "y", 1, large), corner(name("away"), "y", 0, large), corner("Margin", "y2", 1)],
    showlegend: false,
    legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
    hovermode: "x",
    hoversubplots: "axis",
    hoverlabel: { bgcolor: shade("ground"), bordercolor: "#56637d", align: "left", font: { family: style.fontFamily, size: 13, color: shade("text") } },
    margin: { l: 36, r: 10, t: 8, b: 24 },
    font: { family: style.fontFamily, size: 12, color: shade("muted") },
    paper_bgcolor: shade("panel"),
    plot_bgcolor: shade("panel"),
  };
}

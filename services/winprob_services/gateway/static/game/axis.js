// The chart's horizontal axis: where each row goes, and where the periods fall.

import { rulesOf } from "../common/leagues.js";
import { timeOfDay } from "../common/parts.js";
import { periods } from "../common/periods.js";

/** @import { Span } from "../common/periods.js" */
/** @typedef {{ place: (rows: Row[]) => number[], spans: Span[] }} Axis */

/** @param {Game} game @param {Row[]} rows @returns {Axis} */
export function gameTime(game, rows) {
  // An outside series has no periods, so its rows go in order.
  if (rows.length && !game.period)
    return { place: (some) => some.map((_, i) => i), spans: [{ name: "", from: 0, to: rows.length }] };
  return { place: (some) => some.map((row) => row.elapsed), spans: periods(rulesOf(game), game.period) };
}

/**
 * Minutes since the first play. Another forecaster's row goes by our play at that point of the game clock.
 * @param {Game} game @param {Row[]} rows @returns {Axis}
 */
export function realTime(game, rows) {
  const start = rows.find((row) => row.time)?.time ?? 0;
  let latest = start;
  const own = rows.map((row) => ((latest = Math.max(latest, row.time ?? 0)) - start) / 60);
  const byId = new Map(rows.map((row, i) => [row.play_id, own[i]]));
  /** @param {Row[]} some */
  const place = (some) =>
    some.map(
      (row) => byId.get(row.play_id) ?? own[rows.findLastIndex(({ elapsed }) => elapsed <= row.elapsed)] ?? 0,
    );
  const spans = periods(rulesOf(game), game.period).flatMap(({ name }, i) => {
    const first = rows.findIndex((row) => row.period === i + 1);
    const last = rows.findLastIndex((row) => row.period === i + 1);
    return first < 0
      ? []
      : { name: `${name} · ${timeOfDay(start + 60 * own[first])}`, from: own[first], to: own[last] };
  });
  return { place, spans: spans.length ? spans : [{ name: timeOfDay(start), from: 0, to: own.at(-1) ?? 0 }] };
}

/**
 * Each period's name, or in a zoomed view the clock at a few plays. `x` is where the rows are.
 * @param {Span[]} spans @param {number[] | false} zoom @param {Row[]} rows @param {number[]} x
 */
export function ticks(spans, zoom, rows, x) {
  if (!zoom)
    return {
      tickvals: spans.map(({ from, to }) => (from + to) / 2),
      ticktext: spans.map((span) => span.name),
    };
  const [from, to] = zoom;
  const near = [0.1, 0.3, 0.5, 0.7, 0.9].map((share) =>
    x.findIndex((at) => at >= from + share * (to - from)),
  );
  const chosen = [...new Set(near)].filter((i) => i >= 0);
  return { tickvals: chosen.map((i) => x[i]), ticktext: chosen.map((i) => rows[i].when) };
}

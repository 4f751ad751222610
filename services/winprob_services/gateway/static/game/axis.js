// The chart's horizontal axis: where each row goes, and where the periods fall.

import { timeOfDay } from "../common/parts.js";
import { periods } from "../common/periods.js";

export function gameTime(game, rows) {
  // An outside series has no periods, so its rows go in order.
  if (rows.length && !game.period) return { place: (some) => some.map((_, i) => i), spans: [{ name: "", from: 0, to: rows.length }] };
  return { place: (some) => some.map((row) => row.elapsed), spans: periods(game.period) };
}

/** Minutes since the first play. A row with no time of day takes that of the play before it on the game clock. */
export function realTime(game, rows) {
  const start = rows.find((row) => row.time).time;
  let latest = start;
  const own = rows.map((row) => ((latest = Math.max(latest, row.time ?? 0)) - start) / 60);
  const place = (some) =>
    some === rows ? own : some.map((row) => own[rows.findLastIndex(({ elapsed }) => elapsed <= row.elapsed)] ?? 0);
  const spans = periods(game.period).flatMap(({ name }, i) => {
    const first = rows.findIndex((row) => row.period === i + 1);
    const last = rows.findLastIndex((row) => row.period === i + 1);
    return first < 0 ? [] : { name: `${name} · ${timeOfDay(start + 60 * own[first])}`, from: own[first], to: own[last] };
  });
  return { place, spans: spans.length ? spans : [{ name: timeOfDay(start), from: 0, to: own.at(-1) }] };
}

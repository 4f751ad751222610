// Where the periods fall on an axis of game time.

const QUARTER_S = 720;
const OVERTIME_S = 300;

/** `{name, from, to}` for the four quarters and for each overtime up to period `last`. */
export function periods(last) {
  const end = (period) => Math.min(period, 4) * QUARTER_S + Math.max(period - 4, 0) * OVERTIME_S;
  const name = (period) => (period <= 4 ? `Q${period}` : `${period > 5 ? period - 4 : ""}OT`);
  return Array.from({ length: Math.max(last, 4) }, (_, i) => ({
    name: name(i + 1),
    from: end(i),
    to: end(i + 1),
  }));
}

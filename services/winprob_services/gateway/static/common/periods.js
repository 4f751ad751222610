// Where the periods fall on an axis of game time.

/** @typedef {{ name: string, from: number, to: number }} Span */

const QUARTER_S = 720;
const OVERTIME_S = 300;

/**
 * The four quarters, and each overtime up to period `last`.
 * @param {number} last @returns {Span[]}
 */
export function periods(last) {
  /** @param {number} period */
  const end = (period) => Math.min(period, 4) * QUARTER_S + Math.max(period - 4, 0) * OVERTIME_S;
  /** @param {number} period */
  const name = (period) => (period <= 4 ? `Q${period}` : `${period > 5 ? period - 4 : ""}OT`);
  return Array.from({ length: Math.max(last, 4) }, (_, i) => ({
    name: name(i + 1),
    from: end(i),
    to: end(i + 1),
  }));
}

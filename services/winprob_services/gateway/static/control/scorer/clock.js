// The game clock. A running one is its reading at a moment, so no late timer or reload can make it drift.

/** @import { State } from "./scoresheet.js" */

export const LAST_MINUTE_S = 60;

/**
 * The seconds left at `now`, to the tenth.
 * @param {State} state
 */
export function secondsLeft({ clock, since }, now = Date.now()) {
  const run = since === null ? 0 : Math.max(now - since, 0) / 1000;
  return Math.max(Math.round(10 * (clock - run)) / 10, 0);
}

/** @param {number} seconds */
export function clockText(seconds) {
  if (seconds > 0 && seconds < LAST_MINUTE_S) return seconds.toFixed(1);
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

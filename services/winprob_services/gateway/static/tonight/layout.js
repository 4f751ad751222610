// Which of tonight's games goes where.

import { isCloseAndLate } from "../common/close.js";
import { MANY } from "../common/search.js";

/**
 * The ids of the games in each section. On a `crowded` night only the `close` ones get a chart.
 * @typedef {Record<"close" | "live" | "coming" | "over", string[]>} Sections
 * @typedef {Sections & { pick?: string, crowded: boolean, hasEarlier: boolean, isEmpty: boolean }} Layout
 */

export const MAX_CHARTED = 24;
const MAX_CLOSE = 6;
const MAX_FINISHED = 18; // A backfill can finish thousands.
const TAKEOVER = 1.25; // By how much a game must beat one that is picked, so that the picks do not flicker.

/**
 * `games` come in tip-off order.
 * @param {Game[]} games @param {Layout | undefined} before @returns {Layout}
 */
export function layOut(games, before) {
  const live = games.filter((game) => game.status === "live");
  const coming = games.filter((game) => game.status === "scheduled");
  const over = games.filter((game) => !["live", "scheduled"].includes(game.status)).reverse();
  // Two limits, so that the cards do not change their size back and forth as games begin and end.
  const crowded = live.length > (before?.crowded ? MANY : MAX_CHARTED);
  const wasClose = before?.close ?? [];
  const close = crowded ? byLeverage(live.filter(isCloseAndLate), wasClose).slice(0, MAX_CLOSE) : [];
  return {
    pick: byLeverage(live, [before?.pick])[0],
    close: inPlace(close, wasClose),
    live: idsOf(live),
    coming: idsOf(coming),
    over: idsOf(over.slice(0, MAX_FINISHED)),
    crowded,
    hasEarlier: over.length > MAX_FINISHED,
    isEmpty: !games.length,
  };
}

/** @param {Game[]} games */
const idsOf = (games) => games.map((game) => game.game_id);

/**
 * First the game where the next possession matters most. Games in a break come last.
 * @param {Game[]} live @param {(string | undefined)[]} picked
 */
function byLeverage(live, picked) {
  /** @param {Game} game */
  const worth = (game) => (game.leverage ?? 0) * (picked.includes(game.game_id) ? TAKEOVER : 1);
  /** @param {Game} game */
  const resting = (game) => Number(game.phase === "break");
  const sound = live.filter((game) => !game.stale && !game.held);
  return idsOf(sound.sort((a, b) => resting(a) - resting(b) || worth(b) - worth(a)));
}

/**
 * Those that were there keep their places, and the new ones take the places that are left.
 * @param {string[]} ids @param {string[]} before
 */
function inPlace(ids, before) {
  const fresh = ids.filter((id) => !before.includes(id));
  return [...before.flatMap((id) => (ids.includes(id) ? id : fresh.splice(0, 1))), ...fresh];
}

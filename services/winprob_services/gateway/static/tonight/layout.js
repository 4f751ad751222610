// Which of tonight's games goes where.

import { rulesOf } from "../common/leagues.js";
import { MANY } from "../common/search.js";

/**
 * The ids of the games in each section. On a `crowded` night only the `close` ones get a chart.
 * @typedef {Record<"close" | "live" | "coming" | "over", string[]>} Sections
 * @typedef {Sections & { pick?: string, crowded: boolean, hasEarlier: boolean, isEmpty: boolean }} Layout
 */

export const MAX_CHARTED = 24;
const MAX_CLOSE = 6;
const MAX_FINISHED = 18; // A backfill can finish thousands.
const LATE_SHARE = 0.75; // Of regulation.
const CLOSE_POINTS = 6; // Two possessions.
const OUTSIDE_CHANCE = 0.02;
const TAKEOVER = 1.25; // By how much a game must beat one that is picked, so that the picks do not flicker.

/** @param {Game} game */
export function isCloseAndLate(game) {
  const { periods, period_s } = rulesOf(game);
  const margin = Math.abs((game.home_score ?? 0) - (game.away_score ?? 0));
  const isClose = margin <= CLOSE_POINTS && Math.min(game.p_home, 1 - game.p_home) >= OUTSIDE_CHANCE;
  return game.status === "live" && isClose && game.display.elapsed >= LATE_SHARE * periods * period_s;
}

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

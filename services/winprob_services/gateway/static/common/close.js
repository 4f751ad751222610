// The games worth watching on a crowded night.

import { rulesOf } from "./leagues.js";

const LATE_SHARE = 0.75; // Of regulation.
const CLOSE_POINTS = 6; // Two possessions.
const OUTSIDE_CHANCE = 0.02;

/** @param {Game} game */
export function isCloseAndLate(game) {
  const { periods, period_s } = rulesOf(game);
  const margin = Math.abs((game.home_score ?? 0) - (game.away_score ?? 0));
  const isClose = margin <= CLOSE_POINTS && Math.min(game.p_home, 1 - game.p_home) >= OUTSIDE_CHANCE;
  return game.status === "live" && isClose && game.display.elapsed >= LATE_SHARE * periods * period_s;
}

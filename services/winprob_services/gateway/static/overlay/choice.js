// Which game a graphic of one game shows. Hidden games are chosen like any other, so that hiding one never
// puts another on air.

import { inOrder } from "../common/board.js";

/** @import { Board } from "../common/board.js" */

/** @param {Board} board */
const gamesOf = (board) => inOrder([...board.games.values(), ...board.placeholders]);

/**
 * A game stays up, to its final and beyond, until another is in play and it is not. One that has stalled may be
 * a rehearsal that nobody ended, so it takes no other's place.
 * @param {Board} board @param {string | null} chosen The id that this gave last time.
 */
export function followed(board, chosen) {
  const games = gamesOf(board);
  const current = games.find((game) => game.game_id === chosen);
  /** @param {Game["status"]} status */
  const first = (status) => games.find((game) => game.status === status);
  const playing = games.find((game) => game.status === "live" && !("stalled" in game && game.stalled));
  const game =
    current?.status === "live"
      ? current
      : (playing ?? current ?? first("live") ?? first("scheduled") ?? games.at(-1));
  if (!game) return null;
  // One that was already over and hidden has never been up, so it need not stay.
  const isUnseen = game !== current && !("display" in game) && !["live", "scheduled"].includes(game.status);
  return isUnseen ? null : game.game_id;
}

/**
 * The last final. A team's is old news once its next game is in play.
 * @param {Board} board
 */
export function lastFinal(board) {
  const games = gamesOf(board).reverse();
  if (board.filter.team && games.some((game) => game.status === "live")) return null;
  return games.find((game) => game.status === "final")?.game_id ?? null;
}

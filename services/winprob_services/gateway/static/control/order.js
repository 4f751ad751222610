// The order of Control's rows: games in play first, but no row moves while it may be aimed at.

import { inOrder } from "../common/board.js";

/** @typedef {Schemas["ControlledGame"]} ControlledGame */

/** @param {Game} game */
const rank = ({ status }) => (status === "live" ? 0 : status === "scheduled" ? 1 : 2);

export class Order {
  /** @type {Map<string, ControlledGame>} */
  #rows = new Map();
  /** @type {ControlledGame[]} */
  #best = [];

  /**
   * While `steady`, a new game goes at the end, and one that has left keeps its row.
   * @param {Iterable<ControlledGame>} games @param {boolean} steady
   */
  rows(games, steady) {
    this.#best = inOrder(games).sort((a, b) => rank(a) - rank(b) || (rank(a) === 2 ? b.start - a.start : 0));
    if (!steady) this.reset();
    for (const game of this.#best) this.#rows.set(game.game_id, game);
    return [...this.#rows.values()];
  }

  reset() {
    this.#rows.clear();
  }

  get isOutdated() {
    return String([...this.#rows.keys()]) !== String(this.#best.map((game) => game.game_id));
  }
}

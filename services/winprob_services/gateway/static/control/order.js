// The order of Control's rows: games in play first, but no row moves while it may be aimed at.

import { inOrder } from "../common/board.js";

const rank = (game) => ({ live: 0, scheduled: 1 })[game.status] ?? 2;

export class Order {
  #rows = new Map();
  #best = [];

  /** While `steady`, a new game goes at the end, and one that has left keeps its row. */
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

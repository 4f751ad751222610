// The three graphics.

import { h } from "../common/dom.js";
import { curve, faceoff, marks, matchup, showing, status } from "../common/graphics.js";

const title = () => h("span.title", "Win probability");

export function bar(game, board) {
  return h(
    "div.graphic.bar",
    showing(game, board),
    h("header", title(), marks(board.marks(game))),
    h("div.plate.washed", faceoff(game)),
  );
}

export function chart(game, board, rows) {
  const before = game.p_pregame == null ? [] : [[0, game.p_pregame]];
  const points = [...before, ...rows.map((row) => [row.elapsed, row.p_home])];
  return h(
    "div.graphic.chart",
    showing(game, board),
    h("header", title(), marks(board.marks(game))),
    h("div.plate", h("div.scores", matchup(game), status(game)), curve(game, points, { labelled: true })),
  );
}

export function crawl(games, board) {
  const item = (game) => h("div.item", showing(game, board), faceoff(game), marks(board.marks(game)));
  // The second lap follows the first on to the screen, so that the loop has no seam.
  const lap = (attributes) => h("div.lap", attributes, games.map(item));
  return h(
    "div.graphic.crawl",
    { style: `--games: ${games.length}` },
    title(),
    h("div.plate", h("div.track", lap({}), lap({ "aria-hidden": "true" }))),
  );
}

// The three graphics.

import { h } from "../common/dom.js";
import { curve, faceoff, hasChances, leagueTag, marks, matchup, showing, status } from "../common/graphics.js";

/** @import { Signal } from "../common/board.js" */

const title = () => h("span.title", "Win probability");

/** @param {Game} game @param {Signal} board */
export function bar(game, board) {
  return h(
    "div.graphic.bar",
    showing(game, board),
    h("header", title(), marks(board.marks(game))),
    h("div.plate.washed", faceoff(game)),
  );
}

/** @param {Game} game @param {Signal} board @param {Row[]} rows */
export function chart(game, board, rows) {
  const before = game.p_pregame == null ? [] : [[0, game.p_pregame]];
  const points = [...before, ...rows.map((row) => [row.elapsed, row.p_home])];
  return h(
    "div.graphic.chart",
    showing(game, board),
    h("header", title(), marks(board.marks(game))),
    h(
      "div.plate",
      h("div.scores", matchup(game), status(game)),
      hasChances(game) && curve(game, points, { labelled: true }),
    ),
  );
}

/** The frame of the crawl. `Crawl` fills it. */
export const crawlFrame = () => h("div.graphic.crawl", title(), h("div.plate", h("div.track")));

/** @param {Game} game @param {Signal} board @param {boolean} withLeague */
export const crawlItem = (game, board, withLeague) =>
  h("div.item", showing(game, board), faceoff(game), marks(board.marks(game), withLeague && leagueTag(game)));

/** @param {string} text */
export const mistake = (text) => h("p.plate.mistake", { role: "alert" }, `winprob overlay: ${text}`);

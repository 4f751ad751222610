// The top of a game's page: the score, the chances, and what the next event is worth.

import { h } from "../common/dom.js";
import { SIDES, faceoff, leagueTag, marks, showing } from "../common/graphics.js";
import { dayOf, facts, versus, whatIf } from "../common/parts.js";

/** @import { Signal } from "../common/board.js" */

/** @param {Game} game @param {Story | undefined} story @param {Row | undefined} price @param {Signal} board */
export function scoreboard(game, story, price, board) {
  const { display } = game;
  const { excitement = 0, comeback, comeback_pct } = story ?? {};
  return [
    h(
      "section.panel.stack.washed",
      showing(game, board),
      h(
        "header.row",
        h("h1.unseen", versus(game)),
        leagueTag(game),
        h("span.muted", [dayOf(game), game.neutral && "Neutral court"].filter(Boolean).join(" · ")),
        h("span.push", marks(board.marks(game))),
      ),
      faceoff(game, { nickname: true }),
      facts([
        ["Spread", !game.series && display.spread],
        ...SIDES.map((side) => [`${display[side]} peak`, game.rows > 0 && display[`${side}_peak`]]),
        ["Kalshi", price && game.home_won === null && favoured(game, price)],
        ["Leverage", display.leverage],
        ["Excitement", excitement > 0 && excitement.toFixed(1)],
        ["Comeback", comeback && comeback.p < 0.5 && `${display[comeback.team]} from ${comeback_pct}`],
        ["Model", game.forecaster],
        ["Last play", game.status === "live" && game.text && h("span.last", game.text)],
      ]),
    ),
    whatIf(game, board),
  ];
}

/** With its moment, since a price can be old. @param {Game} game @param {Row} row */
function favoured({ display }, row) {
  const side = row.p_home < 0.5 ? "away" : "home";
  return `${display[side]} ${row[`${side}_pct`]}${row.elapsed ? ` at ${row.when}` : ""}`;
}

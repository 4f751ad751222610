// The plays and the players that moved a game most.

import { h } from "../common/dom.js";
import { SIDES } from "../common/graphics.js";
import { scoreLine } from "../common/parts.js";

/**
 * The side that a play helped, and by how many points. A row's own figure is for the side that acted.
 * @param {Row} row @returns {{ side: Side, points: string }}
 */
export function gain(row) {
  const side = (row.team === "away") === row.wpa > 0 ? "away" : "home";
  return { side, points: row.wpa_text.replace("-", "+") };
}

/** @param {Game} game @param {Row[]} rows */
export function biggestPlays(game, rows) {
  if (!rows.length) return h("p.note", "No play has moved the probability yet.");
  return h(
    "ol.plays",
    rows.map((row, place) => {
      const { side, points } = gain(row);
      return h(
        "li",
        { "data-key": row.play_id },
        h(
          "button",
          { value: row.play_id, title: "Show on the chart" },
          h("span.rank", place + 1),
          h(
            "span",
            row.text || "Scoreboard reading",
            h("span.note", `${row.when} · ${scoreLine(game, row)}`),
          ),
          h(`span.gain.${side}`, `${game.display[side]} ${points}`),
        ),
      );
    }),
  );
}

/** @param {Game} game @param {Story["players"]} players */
export function boxScore(game, players) {
  if (!players.length) return h("p.note", "No play has named a player yet.");
  const most = Math.max(...players.map(({ wpa }) => Math.abs(wpa))) || 1;
  /** @param {Story["players"][number]} player */
  const line = ({ player, plays, wpa, wpa_text }) =>
    h(
      "tr",
      h("td", player),
      h("td.muted", plays),
      h("td.added", h(wpa < 0 ? "span.lost" : "span", { style: `width: ${(100 * Math.abs(wpa)) / most}%` })),
      h("td", wpa_text),
    );
  return h(
    "div.box",
    SIDES.map((side) =>
      h(
        `table.${side}`,
        h(
          "thead",
          h("tr", h("th", game.display[`${side}_name`]), h("th", "Plays"), h("th", { colspan: 2 }, "Added")),
        ),
        h("tbody", players.filter(({ team }) => team === side).map(line)),
      ),
    ),
  );
}

// What the chart says of a play, to the pointer and to a screen reader.

import { SIDES } from "../common/graphics.js";
import { scoreLine } from "../common/parts.js";
import { plain, shade } from "../common/plot.js";
import { gain } from "./story.js";

/** @import { View } from "./figure.js" */

const LINE_LENGTH = 42;

/**
 * A row in words: the moment and score, both chances, the play, and what it was worth.
 * @param {View} view @param {Row} row
 */
export function describe({ game, even }, row) {
  const { display } = game;
  const { side, points } = gain(row);
  return {
    moment: [row.when, scoreLine(game, row)].filter(Boolean).join(" · "),
    chances: chances(game, row, even ? "_no_spread" : ""),
    play: row.text,
    worth: !even && Number(points) ? `${display[side]} ${points} on the play` : "",
  };
}

/** @param {Game} game @param {Row} row @param {"" | "_no_spread"} suffix */
const chances = ({ display }, row, suffix = "") =>
  SIDES.map((side) => `${display[side]} ${row[`${side}_pct${suffix}`]}`).join("   ");

/**
 * A hover label for each row, with what the other forecasters said at the time.
 * @param {View} view
 * @param {number[]} x
 * @param {{ name: string, rows: Row[], x: number[], byId: Map<string, Row> }[]} others
 */
export function labels(view, x, others) {
  const wrap = new RegExp(`\\S.{0,${LINE_LENGTH}}(?=\\s|$)|\\S{1,${LINE_LENGTH}}`, "g");
  /** @param {string} text */
  const faint = (text) => text && `<span style="color:${shade("muted")}">${plain(text)}</span>`;
  return view.rows.map((row, i) => {
    const { moment, chances: ours, play, worth } = describe(view, row);
    const theirs = others.map((other) => {
      const latest = other.byId.get(row.play_id) ?? other.rows[other.x.findLastIndex((at) => at <= x[i])];
      return latest && faint(`${other.name}: ${chances(view.game, latest)}`);
    });
    const lines = [
      faint(moment),
      `<b>${plain(ours)}</b>`,
      ...(play.match(wrap) ?? []).map(plain),
      faint(worth),
      ...theirs,
    ];
    return lines.filter(Boolean).join("<br>");
  });
}

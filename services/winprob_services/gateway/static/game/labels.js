// What the chart says of a play, to the pointer and to a screen reader.

import { SIDES } from "../common/graphics.js";
import { scoreLine } from "../common/parts.js";
import { indexOf } from "./figure.js";
import { gain } from "./story.js";

/** @import { Figure } from "./figure.js" */

/**
 * A row in words: the moment and score, both chances, the play, its worth, and what the others said then.
 * @param {Figure} figure @param {number} index
 */
export function describe({ game, rows, x, others }, index) {
  const row = rows[index];
  const { side, points } = gain(row);
  const theirs = others.flatMap((other) => {
    const latest =
      other.rows[indexOf(other, row.play_id)] ?? other.rows[other.x.findLastIndex((at) => at <= x[index])];
    return latest ? `${other.name}: ${chances(game, latest)}` : [];
  });
  return {
    moment: [row.when, scoreLine(game, row)].filter(Boolean).join(" · "),
    chances: chances(game, row),
    play: row.text,
    notes: [...(Number(points) ? [`${game.display[side]} ${points} on the play`] : []), ...theirs],
  };
}

/** @param {Game} game @param {Row} row */
const chances = ({ display }, row) =>
  SIDES.map((side) => `${display[side]} ${row[`${side}_pct`]}`).join(", ");

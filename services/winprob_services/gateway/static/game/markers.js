// Room for the numbered markers. The biggest plays of a game often come within seconds of each other.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */

export const RADIUS = 9;

const APART = 2 * RADIUS + 2;
const DISTANCES = [1, 2, 3, 4, 5].map((steps) => steps * APART);
const TURNS = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, 6].map((twelfths) => (twelfths * Math.PI) / 6);

/**
 * A place near each point, inside `box`, that covers no other marker and none of the points, nor `avoided`.
 * It keeps off the `line` too, if it can without going far.
 * @param {Point[]} points @param {Box} box @param {Point[]} avoided @param {Point[]} line
 */
export function placesFor(points, box, avoided, line) {
  /** @type {Point[]} */
  const places = [];
  /** @type {(others: Point[], place: Point, room: number) => boolean} */
  const isClear = (others, [x, y], room) => others.every(([u, v]) => Math.hypot(x - u, y - v) >= room);
  /** @param {Point} place */
  const isInside = ([x, y]) => Math.min(x - box.left, box.right - x, y - box.top, box.bottom - y) >= RADIUS;
  for (const [x, y] of points) {
    const outward = y < (box.top + box.bottom) / 2 ? -1 : 1; // The shaded side of the line is the busier.
    const around = DISTANCES.flatMap((far) =>
      TURNS.map(
        (turn) => /** @type {Point} */ ([x + far * Math.sin(turn), y + outward * far * Math.cos(turn)]),
      ),
    );
    const free = around.filter(
      (one) => isInside(one) && isClear(places, one, APART) && isClear([...points, ...avoided], one, RADIUS + 6),
    );
    places.push(free.slice(0, 2 * TURNS.length).find((one) => isClear(line, one, RADIUS + 2)) ?? free[0] ?? [x, y]);
  }
  return places;
}

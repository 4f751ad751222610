// Two colours for a game that stay apart on a dark ground, for colour-blind viewers too.

/** @typedef {Sides<string | null>} Teams */

// Each team's colours in order of preference, lightened where the real one would vanish on dark.
/** @type {Record<string, string[]>} */
const KITS = {
  ATL: ["#f0474b", "#fdb927"], BKN: ["#e8ecf2", "#7c8696"], BOS: ["#17a85a", "#e2c68a"],
  CHA: ["#14b0c9", "#8a70f0"], CHI: ["#e8274f"], CLE: ["#c9325f", "#f5bd4a"],
  DAL: ["#2a83e8", "#c5d0d6"], DEN: ["#fec524", "#4a80d6"], DET: ["#e8334f", "#4a73f0"],
  GSW: ["#ffc72c", "#3f75e0"], HOU: ["#e8274f", "#c9d2d8"], IND: ["#fdbb30", "#4078cc"],
  LAC: ["#e8334f", "#5b9be0"], LAL: ["#fdb927", "#9a63e0"], MEM: ["#7d9bd6", "#f5b112"],
  MIA: ["#dc2a52", "#f9a01b"], MIL: ["#2f9e5c", "#eee1c6"], MIN: ["#3a88cf", "#8ed12e"],
  NOP: ["#c9a965", "#e8334f"], NYK: ["#f58426", "#2389dc"], OKC: ["#1697e6", "#f5573d"],
  ORL: ["#1690e0", "#c9d2d8"], PHI: ["#2a83e8", "#f02d5b"], PHX: ["#f2732e", "#8a68ec"],
  POR: ["#f0474b"], SAC: ["#9560dc", "#b3bfc7"], SAS: ["#c9d2d8", "#7c8696"],
  TOR: ["#e8274f", "#d1b273"], UTA: ["#9a5cf0", "#9fd0f5"], WAS: ["#ee2f4c", "#4a80d6"],
};
const UNKNOWN = { home: ["#3d9bf5"], away: ["#ffa53d"] };
const CHANGE_KIT = ["#f2f5fa", "#4a80d6"];

// Normal sight, then protanopia, deuteranopia and tritanopia (Machado, Oliveira and Fernandes, 2009).
const SIGHTS = [
  [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
  [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
  [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
];
// Linear RGB to Oklab, in which distance is perceived difference and 0.02 is just noticeable.
const CONES = [
  [0.4122, 0.5363, 0.0514],
  [0.2119, 0.6807, 0.1074],
  [0.0883, 0.2817, 0.63],
];
const OKLAB = [
  [0.2105, 0.7936, -0.0041],
  [1.978, -2.4286, 0.4506],
  [0.0259, 0.7828, -0.8087],
];
const FAR_ENOUGH = 0.16;

/** @type {(matrix: number[][], vector: number[]) => number[]} */
const times = (matrix, vector) => matrix.map((row) => row.reduce((sum, x, i) => sum + x * vector[i], 0));

/** @param {string} colour @param {number[][]} sight */
function seen(colour, sight) {
  const linear = [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);
  return times(
    OKLAB,
    times(
      CONES,
      times(sight, linear).map((x) => Math.max(x, 0)),
    ).map(Math.cbrt),
  );
}

/** @param {Sides<string>} pair */
function apart({ home, away }) {
  return SIGHTS.every((sight) => {
    const other = seen(away, sight);
    return Math.hypot(...seen(home, sight).map((x, i) => x - other[i])) >= FAR_ENOUGH;
  });
}

/** @param {Teams} game @param {Side} side */
function choices(game, side) {
  const team = game[side] ?? "";
  return [...(Object.hasOwn(KITS, team) ? KITS[team] : UNKNOWN[side]), ...CHANGE_KIT];
}

/**
 * The most preferred pair that every viewer can tell apart. The away side yields first.
 * @param {Teams} game
 */
export function colours(game) {
  const pairs = choices(game, "home").flatMap((home, i) =>
    choices(game, "away").map((away, j) => ({ home, away, cost: 1.5 * i + j })),
  );
  // The two change kits are apart, so there is always such a pair.
  const { home, away } = /** @type {Sides<string>} */ (pairs.sort((a, b) => a.cost - b.cost).find(apart));
  return { home, away };
}

/**
 * The same as a style, for the rules that use var(--home) and var(--away).
 * @param {Teams} game
 */
export function kit(game) {
  const { home, away } = colours(game);
  return `--home: ${home}; --away: ${away};`;
}

// Two colours for a game that stay apart on the graphic's background, for colour-blind viewers too.
// cards/sides.py has the same rule, so change both.

/** @typedef {{ display: Pick<Game["display"], `${Side}_${"colour" | "second_colour"}`> }} Teams */

export const DEFAULT_COLOURS = { home: "#3d9bf5", away: "#ffa53d" };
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
const LEAST_STEP = 40; // Of 255. Oklab sets two near-blacks far apart, and a screen does not.
const LUMINANCE = [0.2126, 0.7152, 0.0722];
const TOO_DARK = 0.13; // For a contrast of three to one with the panel.
const CONTRAST = 3.25; // The same on a theme's background, with room for rounding.
const CLEAR = 0.19;
const PALE = 0.55;
const BRIGHTEST = 0.8; // A brighter channel glares.
const NEAR_BLACK = 0.025;
const PANEL = "#121722";
const INKS = { light: "#f2f5fa", dark: "#090c13" };
const MID_TONE = 0.145; // On a brighter background, a team's colours are made darker to show.

let ground = PANEL;

/** @type {(matrix: number[][], vector: number[]) => number[]} */
const times = (matrix, vector) => matrix.map((row) => row.reduce((sum, x, i) => sum + x * vector[i], 0));

/** @param {string} colour */
const levels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** @param {string} colour */
const linear = (colour) => levels(colour).map((level) => (level / 255) ** 2.2);

/** @param {number[]} light */
function hex(light) {
  const bytes = light.map((x) => Math.round(255 * x ** (1 / 2.2)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {number[]} light */
const luminance = (light) => times([LUMINANCE], light)[0];

/**
 * The same hue with at least this luminance: first brighter, and then paler.
 * @param {string} colour @param {number} least
 */
function lightened(colour, least) {
  const light = linear(colour);
  if (luminance(light) >= least) return colour;
  // The hue of a near-black is an accident, so it becomes a grey.
  if (Math.max(...light) < NEAR_BLACK) return hex([least, least, least]);
  const gain = Math.min(least / luminance(light), Math.max(BRIGHTEST / Math.max(...light), 1));
  const bright = light.map((x) => x * gain);
  const white = Math.max((least - luminance(bright)) / (1 - luminance(bright)), 0);
  return hex(bright.map((x) => x + white * (1 - x)));
}

/**
 * The same hue with at most this luminance.
 * @param {string} colour @param {number} most
 */
function darkened(colour, most) {
  const light = linear(colour);
  return luminance(light) <= most ? colour : hex(light.map((x) => (x * most) / luminance(light)));
}

/**
 * The shades in which a side's colours show on the background, and two that any side can change to.
 * @param {string[]} own
 */
function shadesOf(own) {
  const behind = luminance(linear(ground));
  if (behind > MID_TONE) {
    const most = (behind + 0.05) / CONTRAST - 0.05;
    const light = 1.05 / (behind + 0.05) >= CONTRAST ? "#ffffff" : hex([most, most, most]);
    return { shades: own.map((one) => darkened(one, most)), changes: ["#000000", light] };
  }
  const least = CONTRAST * (behind + 0.05) - 0.05;
  const [tooDark, clear] = ground === PANEL ? [TOO_DARK, CLEAR] : [least, least];
  const legible = own.map((one) => (luminance(linear(one)) < tooDark ? lightened(one, clear) : one));
  const shades = [...legible, ...own.map((one) => lightened(one, Math.max(PALE, least)))];
  return { shades, changes: ground === PANEL ? CHANGE_KIT : ["#ffffff", hex([least, least, least])] };
}

/** @param {string} colour @param {number[][]} sight */
function seen(colour, sight) {
  const light = times(sight, linear(colour)).map((x) => Math.max(x, 0));
  return times(OKLAB, times(CONES, light).map(Math.cbrt));
}

/** @param {Sides<string>} pair */
function apart({ home, away }) {
  if (levels(home).every((level, i) => Math.abs(level - levels(away)[i]) <= LEAST_STEP)) return false;
  return SIGHTS.every((sight) => {
    const other = seen(away, sight);
    return Math.hypot(...seen(home, sight).map((x, i) => x - other[i])) >= FAR_ENOUGH;
  });
}

/**
 * A side's colours in order of preference, each with the cost of choosing it.
 * @param {string[]} own @param {Side} side
 */
function choices(own, side) {
  const { shades, changes } = shadesOf(own.length ? own : [DEFAULT_COLOURS[side]]);
  const all = [...(own.length ? shades : shades.slice(0, 1)), ...changes];
  // The away side yields first, but a side with no colour of its own before either.
  const step = !own.length ? 0.1 : side === "home" ? 1.5 : 1;
  return all.map((colour, place) => ({ colour, cost: place * step }));
}

/** @type {Map<string, Sides<string>>} */
const chosen = new Map();

/**
 * Choose colours for this background from now on, or with "" for the usual one. It returns the background.
 * @param {string} colour
 */
export function setGround(colour) {
  chosen.clear();
  return (ground = colour || PANEL);
}

/**
 * The better of a light and a dark text on `colour`.
 * @param {string} colour
 */
export const inkOn = (colour) => (luminance(linear(colour)) > 0.18 ? INKS.dark : INKS.light);

/** @param {string} from @param {string} to @param {number} share */
export function blend(from, to, share) {
  const [start, end] = [from, to].map((colour) => linear(colour).map((x) => x ** (1 / 2.2)));
  return hex(start.map((x, i) => (x + share * (end[i] - x)) ** 2.2));
}

/**
 * The most preferred pair that every viewer can tell apart.
 * @param {Teams} game
 */
export function colours({ display }) {
  /** @param {Side} side */
  const given = (side) => [display[`${side}_colour`], display[`${side}_second_colour`]].filter(Boolean);
  const own = { home: given("home"), away: given("away") };
  const key = `${own.home}/${own.away}`;
  const pair = chosen.get(key) ?? bestPair(own);
  chosen.set(key, pair);
  return pair;
}

/** @param {Sides<string[]>} own */
function bestPair(own) {
  const aways = choices(own.away, "away");
  const pairs = choices(own.home, "home").flatMap((home) =>
    aways.map((away) => ({ home: home.colour, away: away.colour, cost: home.cost + away.cost })),
  );
  // The two change kits are apart, so there is always such a pair.
  const { home, away } = /** @type {Sides<string>} */ (pairs.sort((a, b) => a.cost - b.cost).find(apart));
  return { home, away };
}

/**
 * A style for the rules that use var(--home) and var(--away).
 * @param {Sides<string>} pair
 */
export const styleOf = ({ home, away }) => `--home: ${home}; --away: ${away};`;

/** @param {Teams} game */
export const kit = (game) => styleOf(colours(game));

// The pieces that show a game, on the pages and on air. Every figure is one of the gateway's display strings.

import { kit } from "./colours.js";
import { h } from "./dom.js";
import { rulesOf } from "./leagues.js";
import { periods } from "./periods.js";

/** @import { Signal } from "./board.js" */

const LONGEST_CODE = 6; // A team with no code has its whole name there.

/** @type {Side[]} */
export const SIDES = ["away", "home"];

/**
 * The attributes of an element that shows a game.
 * @param {Game} game @param {Signal} board
 */
export function showing(game, board) {
  return { "data-key": game.game_id, style: kit(game), class: board.doubts(game) && "doubtful" };
}

/** @param {string[]} names @param {Child} [first] */
export const marks = (names, first) =>
  h(
    "span.marks",
    [first],
    names.map((name) => h("span.mark", { "data-mark": name }, name)),
  );

/**
 * A postponed or abandoned game has none.
 * @param {Game} game
 */
export const hasChances = (game) => game.display.home_pct !== "";

/** @param {Game} game */
export const status = (game) => h("span.status", { "data-status": game.status }, game.display.status);

/**
 * A series that is not a game has none.
 * @param {Pick<Game, "league">} game
 */
export const leagueTag = (game) => game.league && h("span.league", rulesOf(game).title);

/** @param {Game} game @param {Side} side */
function team(game, side, { nickname = false } = {}) {
  const { display } = game;
  const lost = game.home_won === (side === "away");
  const [code, name] = [display[side], display[`${side}_name`]];
  const isLong = SIDES.some((either) => display[either].length > LONGEST_CODE);
  const hasBall = game.status === "live" && game.ball === side;
  return h(
    `div.team.${side}.${lost ? "beaten" : ""}.${display.favourite === side ? "favourite" : ""}`,
    h(
      "span.names",
      h(`span.code.${isLong ? "long" : ""}`, code),
      nickname && name.toLowerCase() !== code.toLowerCase() && h("span.nickname", name),
    ),
    h("span.ball", hasBall ? { role: "img", "aria-label": "has the ball" } : {}),
    h("span.score", display[`${side}_score`]),
    h("span.pct", display[`${side}_pct`]),
  );
}

/**
 * The sides one above the other.
 * @param {Game} game
 */
export const matchup = (game) =>
  h(
    "div.matchup",
    SIDES.map((side) => team(game, side, { nickname: true })),
  );

/**
 * The sides face to face, over a bar that is split as their chances are.
 * @param {Game} game @param {{ nickname?: boolean }} [options]
 */
export function faceoff(game, options) {
  return h(
    "div.faceoff",
    team(game, "away", options),
    status(game),
    team(game, "home", options),
    hasChances(game) && balance(game),
  );
}

/** @param {{ display: Pick<Game["display"], "away_percent"> }} game */
export const balance = (game) =>
  h("div.balance", h("span", { style: `width: ${game.display.away_percent}%` }));

/**
 * The path of `points`, each `[seconds played, p_home]`, with the home side above the middle.
 * @param {Game} game @param {number[][]} points
 */
export function curve(game, points, { labelled = false } = {}) {
  const spans = periods(rulesOf(game), game.period);
  /** @param {number} seconds */
  const x = (seconds) => +((100 * seconds) / spans[spans.length - 1].to).toFixed(2);
  /** @param {number} p */
  const y = (p) => +(100 * (1 - p)).toFixed(2);
  const line = points.map(([seconds, p]) => `${x(seconds)} ${y(p)}`).join("L");
  const [lastSeconds, lastP] = points.at(-1) ?? [];
  /**
   * Each half is a window on the same path, in its own side's colour.
   * @param {Side} side @param {string} viewBox
   */
  const half = (side, viewBox) =>
    h(
      `svg.${side}`,
      { viewBox, preserveAspectRatio: "none" },
      line && [h("path.area", { d: `M0 50L${line}V50Z` }), h("path.line", { d: `M${line}` })],
    );
  return h(
    `div.curve.${labelled ? "labelled" : ""}`,
    { "aria-hidden": "true" },
    spans.map(({ name, from, to }) =>
      h("span.period", { style: `left: ${x(from)}%; width: ${x(to - from)}%` }, labelled && h("span", name)),
    ),
    half("home", "0 -2 100 52"),
    half("away", "0 50 100 52"),
    labelled && SIDES.map((side) => h(`span.end.${side}`, game.display[side])),
    line &&
      game.status !== "final" &&
      h("span.now", { style: `left: ${x(lastSeconds)}%; top: ${(y(lastP) + 2) / 1.04}%` }),
  );
}

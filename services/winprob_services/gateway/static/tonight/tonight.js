// Tonight: which game to cut to, every game at a glance, and the alerts.

import { link } from "../common/address.js";
import { get, refresher } from "../common/api.js";
import { inOrder } from "../common/board.js";
import { $, h, render, throttled } from "../common/dom.js";
import { follow } from "../common/frame.js";
import { SIDES, curve, faceoff, marks, showing } from "../common/graphics.js";
import { alertList, card, empty, isListed, timeOfDay } from "../common/parts.js";
import { sparklines } from "../common/replica.js";

const MAX_FINISHED = 18; // A backfill can finish thousands.
const MAX_ALERTS = 60;
const ALERT_PAUSE_MS = 500;
const HIGH_LEVERAGE = 2;
const TAKEOVER = 1.25; // By how much a game must beat the one picked, so that the pick does not flicker.

const redraw = throttled(draw, 200);
const lines = sparklines(redraw);
const board = follow({ events: "game,alert" }, (message) => {
  const { event, data } = message;
  lines.follow(message);
  if (event === "game" ? hasLostAlert(data.game) : event !== "connection") refreshAlerts();
  redraw();
});
/** @type {string | undefined} */
let picked;
/** @type {Alert[]} */
let alerts = [];

/** @param {Game} game */
const hasLostAlert = (game) =>
  alerts.some(
    ({ id, game_id, status }) => game_id === game.game_id && status === "raised" && !game.alerts.includes(id),
  );

// Fetched, because the stream leaves out the alerts that were found while catching up with a game.
const refreshAlerts = refresher(
  () => get("alerts", { limit: MAX_ALERTS }),
  (latest) => {
    alerts = latest.filter(isListed);
    redraw();
  },
  redraw,
  ALERT_PAUSE_MS,
);

function draw() {
  if (!board.ready) return;
  const games = inOrder(board.games.values());
  const live = games.filter((game) => game.status === "live");
  const coming = games.filter((game) => game.status === "scheduled");
  const over = games.filter((game) => !["live", "scheduled"].includes(game.status)).reverse();
  const best = pick(live);
  picked = best?.game_id;
  render(
    $("#games"),
    best && cutTo(best),
    section("In play", live),
    section("Coming up", coming),
    section("Finished", over.slice(0, MAX_FINISHED)),
    over.length > MAX_FINISHED && h("a.button", { href: link("game") }, "Find earlier games"),
    !games.length &&
      empty("No games tonight", "They appear here by themselves as soon as a source reports one."),
  );
  render($("#alerts"), feed());
}

/** What a backfill found in finished games is not news, so it goes below what is. */
function feed() {
  const tonights = alerts.filter(({ game_id }) => !game_id || board.games.has(game_id));
  /** @param {Alert} alert */
  const isOld = (alert) => !alert.announced && board.games.get(alert.game_id ?? "")?.status === "final";
  const old = tonights.filter(isOld);
  const news = tonights.filter((alert) => !isOld(alert));
  if (!old.length) return alertList(news);
  return [news.length && alertList(news), h("p.note", "From finished games"), alertList(old)];
}

/**
 * The game where the next possession matters most. Games in a break come last.
 * @param {Game[]} live @returns {Game | undefined}
 */
function pick(live) {
  /** @param {Game} game */
  const worth = (game) => (game.leverage ?? 0) * (game.game_id === picked ? TAKEOVER : 1);
  /** @param {Game} game */
  const resting = (game) => Number(game.phase === "break");
  return live
    .filter((game) => !game.stale && !game.held)
    .sort((a, b) => resting(a) - resting(b) || worth(b) - worth(a))[0];
}

/** @param {Game} game */
function cutTo(game) {
  return h(
    "a.cut-to.panel.stack",
    { ...showing(game, board), "data-key": "cut to", href: link("game", { id: game.game_id }) },
    h(
      "header.row",
      h("h2", "Cut to"),
      h(
        "span.why.muted",
        game.display.leverage &&
          `The next possession matters ${game.display.leverage} as much as an average one`,
      ),
      h("span.push", marks(board.marks(game))),
    ),
    faceoff(game, { nickname: true }),
    curve(game, points(game), { labelled: true }),
    h("div.row", h("p.play", game.text), figures(game)),
  );
}

/** @param {string} title @param {Game[]} games */
function section(title, games) {
  const cards = games.map((game) =>
    game.rows
      ? card(game, board, null, curve(game, points(game)), figures(game))
      : card(game, board, game.tip_off ? timeOfDay(game.tip_off) : null, h("p.figures", game.display.spread)),
  );
  return cards.length > 0 && h("section.stack", { "data-key": title }, h("h2", title), h("div.cards", cards));
}

/** @param {Game} game */
function figures({ display, leverage, status }) {
  return h(
    "p.figures.row",
    display.home_peak &&
      h(
        "span",
        "Peak",
        SIDES.map((side) => [` ${display[side]} `, h("b", display[`${side}_peak`])]),
      ),
    status === "live" &&
      display.leverage &&
      h(`span.push.${(leverage ?? 0) >= HIGH_LEVERAGE ? "high" : ""}`, "Leverage ", h("b", display.leverage)),
  );
}

/** @param {Game} game */
const points = (game) => lines.value?.[game.game_id]?.points ?? [];

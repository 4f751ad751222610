// The overlay: one graphic on a transparent page, and the four functions that CasparCG calls.

import { options } from "../common/address.js";
import { get } from "../common/api.js";
import { Board, inOrder } from "../common/board.js";
import { $, render, throttled } from "../common/dom.js";
import { timeline } from "../common/replica.js";
import { Crawl } from "./crawl.js";
import { CHOICES, settingsOf, templateData } from "./settings.js";
import { bar, chart, mistake } from "./views.js";

/** @import { Replica, Timeline } from "../common/replica.js" */
/** @import { Settings } from "./settings.js" */

const FILTERS = /** @type {const} */ (["league", "game", "team", "delay"]);

const stage = $("#stage");
const redraw = throttled(draw, 100);
/** @type {Settings} */
let settings;
/** @type {Board} */
let board;
/** @type {string | null} */
let misspelt; // What the gateway makes of a team or a game that matches nothing.
/** @type {string | null} */
let chosen; // The id of the game in the bar or the chart.
/** @type {(Replica<Timeline> & { key: string }) | null} */
let path; // Its timeline, while the chart is up.
/** @type {Crawl | undefined} */
let crawl;

/** @param {Record<string, string>} changes */
function configure(changes) {
  const before = settings;
  settings = settingsOf({ ...options, ...changes });
  Object.assign(options, changes);
  if (FILTERS.some((name) => !before || before[name] !== settings[name])) {
    board?.close();
    misspelt = chosen = path = null;
    const { league, game, team } = settings;
    board = new Board({ league, game, team, events: "game", placeholders: true }, (message) => {
      path?.follow(message);
      if (message.event !== "connection") checkSpelling();
      redraw();
    });
  }
  redraw();
}

const matchesNothing = () => board.games.size + board.placeholders.length === 0;

async function checkSpelling() {
  const [asked, { league, game, team }] = [board, settings];
  if (!matchesNothing()) misspelt = null;
  else if (game || team) {
    // After a failure, the next heartbeat asks again.
    const answer = await get("lookup", { league, game, team }).catch(() => null);
    if (answer && asked === board && matchesNothing()) misspelt = answer.mistake;
    redraw();
  }
}

function draw() {
  stage.dataset.position = settings.position;
  stage.style.setProperty("--scale", String(settings.scale));
  /** @param {Game} game */
  const isFit = (game) => settings.stale === "flag" || !board.doubts(game);
  const game = board.games.get(choose() ?? "");
  const crawling = settings.view === "crawl" ? [...board.games.values()].filter(isFit) : [];
  const problem = board.refusal || misspelt;
  if (problem || !crawling.length) return show(problem, game && isFit(game) && graphic(game));
  if (!crawl?.element.isConnected) {
    show();
    stage.append((crawl = new Crawl()).element);
  }
  crawl.show(crawling, board);
}

/** @param {string | null} [problem] @param {Child} [shown] */
function show(problem, shown) {
  crawl?.element.remove();
  stage.classList.toggle("mistaken", Boolean(problem));
  render(stage, problem ? mistake(problem) : shown);
  // What would not fit the safe area is made smaller rather than cut.
  stage.style.removeProperty("--fit");
  const drawn = stage.querySelector(".graphic");
  const fit = drawn ? stage.clientWidth / drawn.getBoundingClientRect().width : 1;
  if (fit < 1) stage.style.setProperty("--fit", String(fit * 0.995));
}

/** @param {Game} game */
function graphic(game) {
  if (settings.view === "bar") return bar(game, board);
  const key = `${game.game_id}/${game.forecaster}`;
  if (path?.key !== key) path = Object.assign(timeline(game.game_id, game.forecaster, redraw), { key });
  return path.value && chart(game, board, path.value.rows);
}

/**
 * A game stays up, to its final and beyond, until another is in play and it is not. Hidden games are
 * chosen like any other, so that hiding one never puts another on air.
 */
function choose() {
  const games = inOrder([...board.games.values(), ...board.placeholders]);
  const current = games.find((game) => game.game_id === chosen);
  /** @param {Game["status"]} status */
  const first = (status) => games.find((game) => game.status === status);
  const game =
    current?.status === "live" ? current : (first("live") ?? current ?? first("scheduled") ?? games.at(-1));
  if (!game) return (chosen = null);
  // One that was already over and hidden has never been up, so it need not stay.
  const isUnseen = game !== current && !("display" in game) && !["live", "scheduled"].includes(game.status);
  chosen = isUnseen ? null : game.game_id;
  return chosen;
}

/** @param {"play" | "stop"} name */
const cue = (name) => stage.setAttribute("data-cue", name);

Object.assign(window, {
  play: () => cue("play"),
  stop: () => cue("stop"),
  next: () => configure({ view: CHOICES.view[CHOICES.view.indexOf(settings.view) + 1] ?? "" }),
  /** @param {unknown} data */
  update: (data) => configure(templateData(data)),
});

addEventListener("resize", () => board && redraw());
if (options.autoplay?.toLowerCase() !== "off") cue("play");
try {
  configure({});
} catch (error) {
  show(/** @type {Error} */ (error).message);
}

// The overlay: one graphic on a transparent page, and the four functions that CasparCG calls.

import { options } from "../common/address.js";
import { get } from "../common/api.js";
import { Board, inOrder } from "../common/board.js";
import { $, render, throttled } from "../common/dom.js";
import { timeline } from "../common/replica.js";
import { Crawl } from "./crawl.js";
import { CHOICES, settingsOf, templateData } from "./settings.js";
import { bar, chart, mistake } from "./views.js";

const stage = $("#stage");
const redraw = throttled(draw, 100);
let settings;
let board;
let misspelt; // What the gateway makes of a team or a game that matches nothing.
let chosen; // The id of the game in the bar or the chart.
let path; // Its timeline, while the chart is up.
let crawl;

function configure(changes) {
  const before = settings;
  settings = settingsOf({ ...options, ...changes });
  Object.assign(options, changes);
  if (["game", "team", "delay"].some((name) => !before || before[name] !== settings[name])) {
    board?.close();
    misspelt = chosen = path = null;
    const filter = { game: settings.game, team: settings.team, events: "game", placeholders: true };
    board = new Board(filter, (event, data) => {
      path?.follow(event, data);
      if (event !== "connection") checkSpelling();
      redraw();
    });
  }
  redraw();
}

const matchesNothing = () => board.games.size + board.placeholders.length === 0;

async function checkSpelling() {
  const [asked, { game, team }] = [board, settings];
  if (!matchesNothing()) misspelt = null;
  else if (game || team) {
    const answer = await get("lookup", { game, team }).catch(() => null); // The next heartbeat asks again.
    if (answer && asked === board && matchesNothing()) misspelt = answer.mistake;
    redraw();
  }
}

function draw() {
  stage.dataset.position = settings.position;
  stage.style.setProperty("--scale", settings.scale);
  const isFit = (game) => settings.stale === "flag" || !board.doubts(game);
  const game = board.games.get(choose());
  const crawling = settings.view === "crawl" ? [...board.games.values()].filter(isFit) : [];
  const problem = board.refusal || misspelt;
  if (problem || !crawling.length) return show(problem, game && isFit(game) && graphic(game));
  if (!crawl?.element.isConnected) {
    show();
    stage.append((crawl = new Crawl()).element);
  }
  crawl.show(crawling, board);
}

function show(problem, shown) {
  crawl?.element.remove();
  stage.classList.toggle("mistaken", Boolean(problem));
  render(stage, problem ? mistake(problem) : shown);
  // What would not fit the safe area is made smaller rather than cut.
  stage.style.removeProperty("--fit");
  const fit = stage.clientWidth / $(".graphic")?.getBoundingClientRect().width;
  if (fit < 1) stage.style.setProperty("--fit", fit * 0.995);
}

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
  const first = (status) => games.find((game) => game.status === status);
  const game =
    current?.status === "live" ? current : (first("live") ?? current ?? first("scheduled") ?? games.at(-1));
  // One that was already over and hidden has never been up, so it need not stay.
  const isUnseen = game !== current && !game?.display && !["live", "scheduled"].includes(game?.status);
  chosen = isUnseen ? null : game?.game_id;
  return chosen;
}

const cue = (name) => stage.setAttribute("data-cue", name);

Object.assign(window, {
  play: () => cue("play"),
  stop: () => cue("stop"),
  next: () => configure({ view: CHOICES.view[CHOICES.view.indexOf(settings.view) + 1] ?? "" }),
  update: (data) => configure(templateData(data)),
});

addEventListener("resize", () => board && redraw());
if (options.autoplay?.toLowerCase() !== "off") window.play();
try {
  configure({});
} catch (error) {
  show(error.message);
}

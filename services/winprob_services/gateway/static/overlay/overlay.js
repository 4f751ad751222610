// The overlay: one graphic on a transparent page, and the four functions that CasparCG calls.

import { options } from "../common/address.js";
import { Board, inOrder } from "../common/board.js";
import { $, h, render, throttled } from "../common/dom.js";
import { timeline } from "../common/replica.js";
import { CHOICES, settingsOf, templateData } from "./settings.js";
import { bar, chart, crawl } from "./views.js";

const MAX_CRAWL = 30;

const stage = $("#stage");
const redraw = throttled(draw, 100);
let settings;
let board;
let shown; // The game in the bar or the chart.
let path; // Its timeline, while the chart is up.

function configure(changes) {
  const before = settings;
  settings = settingsOf({ ...options, ...changes });
  Object.assign(options, changes);
  if (["game", "team", "delay"].some((name) => !before || before[name] !== settings[name])) {
    board?.close();
    shown = path = null;
    board = new Board({ game: settings.game, team: settings.team, events: "game" }, (event, data) => {
      path?.follow(event, data);
      redraw();
    });
  }
  redraw();
}

function draw() {
  stage.dataset.position = settings.position;
  stage.style.setProperty("--scale", settings.scale);
  render(stage, board.refusal ? mistake(board.refusal) : graphic());
  stage.classList.toggle("rolling", $(".lap")?.offsetWidth > $(".plate")?.offsetWidth);
}

function graphic() {
  const games = inOrder(board.games.values());
  const fit = (game) => settings.stale === "flag" || !board.doubts(game);
  shown = choose(games);
  if (settings.view === "crawl") {
    const items = games.filter(fit);
    const finished = items.filter((game) => game.status === "final");
    const left = new Set(finished.slice(0, Math.max(items.length - MAX_CRAWL, 0)));
    return (
      items.length > 0 &&
      crawl(
        items.filter((game) => !left.has(game)),
        board,
      )
    );
  }
  if (!shown || !fit(shown)) return null;
  if (settings.view === "bar") return bar(shown, board);
  const key = `${shown.game_id}/${shown.forecaster}`;
  if (path?.key !== key) path = Object.assign(timeline(shown.game_id, shown.forecaster, redraw), { key });
  return path.value && chart(shown, board, path.value.rows);
}

/** A game stays up, to its final and beyond, until another is in play and it is not. */
function choose(games) {
  const current = board.games.get(shown?.game_id);
  const first = (status) => games.find((game) => game.status === status);
  return current?.status === "live"
    ? current
    : (first("live") ?? current ?? first("scheduled") ?? games.at(-1));
}

const mistake = (text) => h("p.plate.mistake", { role: "alert" }, `winprob overlay: ${text}`);

Object.assign(window, {
  play: () => stage.classList.add("playing"),
  stop: () => stage.classList.remove("playing"),
  next: () => configure({ view: CHOICES.view[CHOICES.view.indexOf(settings.view) + 1] ?? "" }),
  update: (data) => configure(templateData(data)),
});

try {
  configure({});
  if (settings.autoplay === "on") window.play();
} catch (error) {
  render(stage, mistake(error.message));
  window.play();
}

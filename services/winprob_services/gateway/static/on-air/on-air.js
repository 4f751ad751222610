// Choosing the overlay's options, with a preview and its address to copy.

import { link } from "../common/address.js";
import { api, get, refresher } from "../common/api.js";
import { inOrder } from "../common/board.js";
import { carryOptions } from "../common/delay.js";
import { $, h, render, throttled } from "../common/dom.js";
import { bind, copies, fieldsOf, offer, offerTeams, values } from "../common/forms.js";
import { follow, showProblem } from "../common/frame.js";
import { versus } from "../common/parts.js";

const MAX_LISTED = 40;
const PAUSE_MS = 300;

const form = $("#settings");
const { team, game } = form.elements;
const redraw = throttled(draw, PAUSE_MS);
// Not delayed, so that the list of games need not be fetched again with each new delay. It shows no scores.
const board = follow({ events: "game", delay: null }, redraw);

let wanted = "";
let previewed = "";

// The gateway knows every name of a team. Its answer also shows that there is an overlay to load.
const check = refresher(
  () => get("ticker", { team: team.value, game: game.value, delay: null }),
  (games) =>
    preview(!games.length && "No such game is on tonight's board; the overlay is empty until one is."),
  (refusal) => preview(refusal.message),
  PAUSE_MS,
);

/** @param {Child} warning */
function preview(warning) {
  render($("#warning"), warning);
  // Setting `src` would leave an entry in the history for each choice.
  if (wanted !== previewed) $("#preview").contentWindow?.location.replace((previewed = wanted));
}

function draw() {
  const games = inOrder(board.games.values()).slice(-MAX_LISTED);
  /** @param {Game} listed */
  const label = (listed) => [versus(listed), ...listed.display.marks].join(" · ");
  offer(game, [["", "Whichever is in play"], ...games.map((listed) => [listed.game_id, label(listed)])]);
  const wrong = fieldsOf(form).find((field) => field.matches("input:invalid"));
  showProblem(wrong && `${wrong.labels?.[0].textContent}: ${wrong.validationMessage}`);
  $("#copy").disabled = Boolean(wrong);
  if (wrong) {
    $("#address").value = "";
    return;
  }

  const settings = values(form);
  carryOptions();
  $("#address").value = new URL(link("overlay", settings), location.href).href;
  wanted = link("overlay", { ...settings, autoplay: null });
  check();

  /** @param {string} format */
  const feed = (format) =>
    h("a", { href: api(`ticker.${format}`, { team: team.value, game: game.value }) }, format.toUpperCase());
  render(
    $("#feeds"),
    "For your own graphics in vMix or Viz, the same figures as ",
    feed("json"),
    ", ",
    feed("csv"),
    " or ",
    feed("xml"),
    ".",
  );
}

for (const [chosen, other] of [
  [team, game],
  [game, team],
]) {
  chosen.oninput = () => {
    other.value = "";
  };
}
bind(form, redraw);
$("#preview").onload = () => {
  // An error page came instead, so the next update tries again.
  if (!$("#preview").contentDocument?.querySelector("#stage")) previewed = "";
};
$("#address").onfocus = () => $("#address").select();
copies($("#copy"), () => $("#address").value);
offerTeams(team);
redraw();

// Choosing the overlay's options, with a preview and its address to copy.

import { link } from "../common/address.js";
import { api } from "../common/api.js";
import { inOrder } from "../common/board.js";
import { $, h, render, throttled } from "../common/dom.js";
import { bind, copies, offer, offerTeams, values } from "../common/forms.js";
import { carryOptions, follow, showProblem } from "../common/frame.js";
import { versus } from "../common/parts.js";

const MAX_LISTED = 40;

const form = $("#settings");
const { team, game } = form.elements;
const redraw = throttled(draw, 300);
// Not delayed, so that the list of games need not be fetched again with each new delay. It shows no scores.
const board = follow({ events: "game", delay: null }, redraw);

let previewed;

function draw() {
  const games = inOrder(board.games.values()).slice(-MAX_LISTED);
  const label = (listed) => [versus(listed), ...listed.display.marks].join(" · ");
  offer(game, [["", "Whichever is in play"], ...games.map((listed) => [listed.game_id, label(listed)])]);
  const wrong = form.querySelector("input:invalid");
  showProblem(wrong && `${wrong.labels[0].textContent}: ${wrong.validationMessage}`);
  $("#copy").disabled = Boolean(wrong);
  if (wrong) {
    $("#address").value = "";
    return;
  }

  const settings = values(form);
  carryOptions();
  $("#address").value = new URL(link("overlay", settings), location.href);
  const preview = link("overlay", { ...settings, autoplay: null });
  // Setting `src` would leave an entry in the history for each choice.
  if (preview !== previewed) $("#preview").contentWindow.location.replace((previewed = preview));

  const wanted = (listed) =>
    game.value
      ? listed.game_id === game.value
      : !team.value || [listed.home, listed.away].includes(team.value);
  render(
    $("#advice"),
    board.ready &&
      !games.some(wanted) &&
      h("b", "No such game is on tonight's board; the overlay is empty until one is. "),
    "Add the address as a 1920 × 1080 browser source in OBS or vMix, or as an HTML template in CasparCG.",
  );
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
$("#address").onfocus = (event) => event.target.select();
copies($("#copy"), () => $("#address").value);
offerTeams(team);
redraw();

// Choosing the overlay's options, with a preview and its address to copy.

import { link } from "../common/address.js";
import { api, get, refresher } from "../common/api.js";
import { inOrder } from "../common/board.js";
import { carryOptions } from "../common/delay.js";
import { $, h, render, throttled } from "../common/dom.js";
import { bind, copies, fieldsOf, offer, offerLeagues, values } from "../common/forms.js";
import { follow, showProblem } from "../common/frame.js";
import { leaguesOf, rulesOf } from "../common/leagues.js";
import { versus } from "../common/parts.js";
import { teamsOf } from "../common/teams.js";

/** @import { Team } from "../common/teams.js" */

const PAUSE_MS = 300;
const TEAMS_PAUSE_MS = 1000;

const form = $("#settings");
const { league, team, game } = form.elements;
const redraw = throttled(draw, PAUSE_MS);
// Not delayed, so that the list of games need not be fetched again with each new delay. It shows no scores.
const board = follow({ events: "game", delay: null }, redraw);

let wanted = "";
let previewed = "";
/** @type {Team[]} */
let teams = [];
let teamsFor = ""; // The league, and the number of tonight's games, for which `teams` were fetched.

const filter = () => ({ league: league.value, team: team.value, game: game.value });

const offerTeams = refresher(
  () => teamsOf(league.value),
  (found) => {
    teams = found;
    const isMixed = leaguesOf(teams).length > 1;
    /** @param {Team} one */
    const label = (one) => (isMixed ? `${one.name} · ${rulesOf(one).title}` : one.name);
    offer(team, [["", "Any team"], ...teams.map((one) => [one.code, label(one)])]);
  },
  () => {}, // `check` says what is wrong.
  TEAMS_PAUSE_MS,
);

// The gateway knows every name of a team. Its answer also shows that there is an overlay to load.
const check = refresher(
  () => get("ticker", { ...filter(), delay: null }),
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
  if (teamsFor !== (teamsFor = `${league.value} ${board.games.size}`)) offerTeams();
  const games = inOrder(board.games.values()).filter((one) => !league.value || one.league === league.value);
  const isMixed = leaguesOf(games).length > 1;
  /** @param {Game} listed */
  const label = (listed) =>
    [versus(listed), ...(isMixed ? [listed.display.league_title] : []), ...listed.display.marks].join(" · ");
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
  const feed = (format) => h("a", { href: api(`ticker.${format}`, filter()) }, format.toUpperCase());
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

league.oninput = () => {
  team.value = game.value = "";
};
game.oninput = () => {
  team.value = "";
};
team.oninput = () => {
  game.value = "";
  // A school's men and women have one code, and so do Atlanta's two teams.
  const chosen = teams[team.selectedIndex - 1];
  if (chosen && leaguesOf(teams).length > 1) league.value = chosen.league;
};
bind(form, redraw);
$("#preview").onload = () => {
  // An error page came instead, so the next update tries again.
  if (!$("#preview").contentDocument?.querySelector("#stage")) previewed = "";
};
$("#address").onfocus = () => $("#address").select();
copies($("#copy"), () => $("#address").value);
offerLeagues(league, "Any league");
redraw();

// Each scoreboard console's row on Control, and the form that names its teams or starts its next game.

import { $, h, render, targetOf } from "../common/dom.js";
import { leagues, rulesOf } from "../common/leagues.js";
import { cause, read, write } from "../common/operator.js";

/** @typedef {Schemas["Console"]} GymConsole */

const POLL_MS = 400;
const IDLE_POLL_MS = 3000; // While there is no console.

const list = $("#consoles");
/** @type {GymConsole[]} */
let consoles = [];
let isWanted = false;
let isLost = false;
let timer = 0;

/**
 * The consoles are asked about only while they are wanted.
 * @param {boolean} wanted
 */
export function showConsoles(wanted) {
  if (wanted === isWanted) return;
  isWanted = wanted;
  draw();
  poll();
}

async function poll() {
  const answer = isWanted && (await read("consoles").catch(() => null));
  clearTimeout(timer);
  if (!isWanted) return;
  [consoles, isLost] = [answer || consoles, !answer];
  draw();
  timer = setTimeout(poll, consoles.length ? POLL_MS : IDLE_POLL_MS);
}

function draw() {
  list.hidden = !isWanted || !consoles.length;
  render(list, isWanted && consoles.map(row));
}

/** @param {GymConsole} one */
function row({ address, connected, shows, problem, league }) {
  const state = isLost ? "Unknown" : connected ? "Connected" : "Not connected";
  const where = h("span.muted", `${rulesOf({ league }).title} · Console at ${address}`);
  return h(
    "section.console.panel",
    { "data-key": address, "aria-label": `Console ${address}` },
    h("p.where", h(connected && !isLost ? "b.good" : "b.bad", state), where),
    h("p.shows", !isLost && shows),
    h("div.line", h("button", { name: "teams" }, "Name teams"), h("button", { name: "next" }, "Next game")),
    h("p.remark", { role: "status" }, h("span.warning", !isLost && problem)),
  );
}

/** @param {GymConsole} one @param {boolean} isNext */
function fields({ setup, league, ...own }, isNext) {
  /** @param {Side} side @param {string} label */
  function team(side, label) {
    const [value, placeholder] = isNext ? ["", ""] : [setup?.[side], own[side]];
    return h("label.field", h("span", label), h("input", { name: side, maxlength: 100, value, placeholder }));
  }
  const neutral = h("input", { name: "neutral", type: "checkbox", checked: setup?.neutral });
  const choices = leagues.map((each) =>
    h("option", { value: each.league, selected: each.league === league }, each.title),
  );
  return [
    h("h2", isNext ? "Start the console's next game" : "Name the console's teams"),
    isNext && h("p.note", "The present game gets no more readings. The next waits for 0–0 or a basket."),
    team("away", "Away team (Guest)"),
    team("home", "Home team"),
    h("p.note", "A team that is left empty has the console's own name."),
    h("label.field", h("span", "League"), h("select", { name: "league" }, choices)),
    h("label.check", neutral, "Neutral court"),
    h("p.problem", { role: "alert" }),
    h(
      "div.line",
      h("button.primary", isNext ? "Start next game" : "Save"),
      h("button", { name: "cancel", type: "button" }, "Cancel"),
    ),
  ];
}

/** @param {GymConsole} one @param {boolean} isNext */
function ask(one, isNext) {
  const form = /** @type {Form<Inputs<Side | "neutral"> & Selects<"league">>} */ (
    h("form.stack", { autocomplete: "off" }, fields(one, isNext))
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    h("dialog.panel", { "aria-label": "Console's game" }, form)
  );
  dialog.onclose = () => dialog.remove();
  $("[name=cancel]", form).onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { home, away, league, neutral } = form.elements;
    await write("consoles/control", {
      address: one.address,
      next_game: isNext,
      home: home.value,
      away: away.value,
      league: rulesOf({ league: league.value }).league,
      neutral: neutral.checked,
    }).then(
      () => dialog.close(),
      (error) => render($(".problem", form), `Not done: ${cause(error)}`),
    );
  };
  list.after(dialog);
  dialog.showModal();
}

list.addEventListener("click", (event) => {
  const button = targetOf(event).closest("button");
  const one = consoles.find(({ address }) => address === button?.closest("section")?.dataset.key);
  if (button && one) ask(one, button.name === "next");
});

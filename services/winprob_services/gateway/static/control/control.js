// Control: hide or hold a game, pin its source, correct its spread.

import { gamePath, get, refresher, request } from "../common/api.js";
import { inOrder } from "../common/board.js";
import { $, h, render } from "../common/dom.js";
import { follow, showProblem } from "../common/frame.js";
import { marks, matchup, showing, status } from "../common/graphics.js";
import { empty, versus } from "../common/parts.js";

const KEY = "winprob write token";
const SETTLE_MS = 500;
const NOW = { delay: null };

const authorised = () => ({ Authorization: `Bearer ${sessionStorage.getItem(KEY)}` });
const unlocked = () => sessionStorage.getItem(KEY) !== null;
let games = null;

const refresh = refresher(
  async () => (unlocked() ? get("control", NOW, { headers: authorised() }) : null),
  (answer) => {
    games = answer;
    draw();
  },
  (refusal) => lock(refusal.message),
  SETTLE_MS,
);
// The stream leaves out hidden games, so it only says when to ask again.
const board = follow({ events: "game", ...NOW }, (event) => (event === "connection" ? draw() : refresh()));

function draw() {
  const open = unlocked() && games !== null;
  $("#unlock").hidden = open;
  $("#lock").hidden = !open;
  render(
    $("#games"),
    open &&
      (games.length
        ? inOrder(games).map(desk)
        : empty("No games tonight", "There is nothing to control yet.")),
  );
  for (const select of document.querySelectorAll("select[data-pinned]")) {
    if (select !== document.activeElement) select.value = select.dataset.pinned;
  }
}

function desk(game) {
  const toggle = (name, label) => h("button", { name, "aria-pressed": String(game[name]) }, label);
  const flags = marks([...board.marks(game), ...(game.hidden ? ["HIDDEN"] : [])]);
  return h(
    "section.desk.panel",
    { ...showing(game, board), "aria-label": versus(game) },
    h("div.stack", h("div.row", status(game), flags), matchup(game)),
    h("div.row.fields", toggle("hidden", "Hide"), toggle("held", "Hold"), sourceList(game), spreadForm(game)),
  );
}

function sourceList({ source, sources, pinned }) {
  const names = [...new Set([...sources, pinned].filter(Boolean))];
  const list = h(
    "select",
    { name: "pinned", "data-pinned": pinned ?? "" },
    h("option", { value: "" }, "Automatic failover"),
    names.map((name) => h("option", { value: name }, `Pin ${name}`)),
  );
  return h("label.field", h("span", `Source: ${source ?? "none yet"}`), list);
}

function spreadForm({ display, home_spread }) {
  const label = h(
    "label.field",
    { title: "Negative when the home side is favoured" },
    h("span", `${display.home} spread: ${home_spread ?? "none"}`),
    h("input", { name: "spread", type: "number", step: "any", required: true, placeholder: "Correct it" }),
  );
  return h("form.row.fields", label, h("button", "Set"));
}

async function send(control, change) {
  const path = gamePath(control.closest(".desk").dataset.key, "control");
  const headers = { ...authorised(), "Content-Type": "application/json" };
  try {
    await request(path, NOW, { method: "POST", headers, body: JSON.stringify(change) });
    control.closest("form")?.reset();
    showProblem("");
  } catch (error) {
    showProblem(`That change was not confirmed: ${error.message}`);
    $("#problem").scrollIntoView({ block: "nearest" });
  }
  setTimeout(refresh, SETTLE_MS);
}

function lock(problem) {
  sessionStorage.removeItem(KEY);
  games = null;
  showProblem(problem);
  draw();
  $("#unlock input").focus();
}

$("#games").onclick = ({ target }) =>
  target.ariaPressed && send(target, { [target.name]: target.ariaPressed === "false" });
$("#games").onchange = ({ target }) => target.name === "pinned" && send(target, { pinned: target.value });
$("#games").onsubmit = (event) => {
  event.preventDefault();
  send(event.target, { home_spread: event.target.elements.spread.valueAsNumber });
};
$("#lock").onclick = () => lock("");
$("#unlock").onsubmit = (event) => {
  event.preventDefault();
  const token = event.target.elements.secret.value.trim();
  event.target.reset();
  if (/[^ -~]/.test(token)) return showProblem("A token has only ASCII letters, digits and punctuation.");
  sessionStorage.setItem(KEY, token);
  showProblem("");
  refresh();
};

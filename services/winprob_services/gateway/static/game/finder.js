// Finding games by date and team, newest first.

import { refresher, request } from "../common/api.js";
import { $, h, render } from "../common/dom.js";
import { bind, teamChoices, values } from "../common/forms.js";
import { follow, showProblem } from "../common/frame.js";
import { balance, hasChances } from "../common/graphics.js";
import { card, dayOf, empty } from "../common/parts.js";

const PAGE = 48;
const PAUSE_MS = 500;

export function showFinder() {
  const form = $("#search");
  let pages = 1;
  /** @type {Game[] | null} */
  let games = null;

  async function load() {
    const found = [];
    /** @type {string | null} */
    let after = "";
    for (let page = 0; page < pages && after !== null; page++) {
      const response = await request("games", { ...values(form), limit: PAGE, after });
      found.push(...(await response.json()));
      const next = /<(.*?)>/.exec(response.headers.get("Link") ?? "");
      after = next && new URL(next[1], location.href).searchParams.get("after");
    }
    return { found, more: after !== null };
  }

  function draw() {
    const cards = games?.map((game) => card(game, board, dayOf(game), hasChances(game) && balance(game)));
    const none = empty(
      "No games found",
      "Try another date or team. Every game that has been followed or replayed is kept.",
    );
    render($("#found"), cards && (cards.length ? h("div.cards", cards) : none));
  }

  /** @param {{ found: Game[] | null, more: boolean }} result */
  function show({ found, more }, problem = "") {
    games = found;
    $("#more").hidden = !more;
    showProblem(problem);
    draw();
  }

  const search = refresher(
    load,
    show,
    (refusal) => show({ found: null, more: false }, refusal.message),
    PAUSE_MS,
  );
  const board = follow({ events: "game" }, ({ event }) => {
    if (event === "connection") draw();
    else if (event !== "heartbeat") search();
  });
  bind(form, () => {
    pages = 1;
    search();
  });
  $("#more").onclick = () => {
    pages += 1;
    search();
  };
  $("#finder").hidden = false;
  teamChoices().then((teams) =>
    render(
      $("#teams"),
      teams.map(([, name]) => h("option", { value: name })),
    ),
  );
}

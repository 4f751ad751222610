// Finding games by league, date and team, newest first.

import { link } from "../common/address.js";
import { refresher, request } from "../common/api.js";
import { $, h, render } from "../common/dom.js";
import { bind, offerLeagues, values } from "../common/forms.js";
import { follow, showProblem } from "../common/frame.js";
import { balance, hasChances, leagueTag, marks, matchup, showing, status } from "../common/graphics.js";
import { leaguesOf } from "../common/leagues.js";
import { dayOf, empty } from "../common/parts.js";
import { teamsOf } from "../common/teams.js";

/** @import { Signal } from "../common/board.js" */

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
    const isMixed = leaguesOf([...(games ?? []), ...board.games.values()]).length > 1;
    const cards = games?.map((game) => card(game, board, isMixed));
    const none = empty(
      "No games found",
      "Try another league, date or team. Every game that has been followed or replayed is kept.",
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
  const suggest = refresher(
    () => teamsOf(form.elements.league.value),
    (teams) => render($("#teams"), ...teams.map(({ code, name }) => h("option", { value: name }, code))),
    () => {}, // The search itself reports a refusal.
  );
  form.elements.league.oninput = suggest;
  bind(form, () => {
    pages = 1;
    search();
  });
  $("#more").onclick = () => {
    pages += 1;
    search();
  };
  $("#finder").hidden = false;
  offerLeagues(form.elements.league, "Any league");
  suggest();
}

/** @param {Game} game @param {Signal} board @param {boolean} isMixed */
function card(game, board, isMixed) {
  return h(
    "a.card.panel.stack",
    { ...showing(game, board), href: link("game", { id: game.game_id }) },
    h(
      "header.row",
      status(game),
      h("span.muted", dayOf(game)),
      isMixed && leagueTag(game),
      h("span.push", marks(board.marks(game))),
    ),
    matchup(game),
    hasChances(game) && balance(game),
  );
}

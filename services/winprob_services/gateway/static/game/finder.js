// Finding games by league, date and team, newest first.

import { link } from "../common/address.js";
import { answerer } from "../common/answers.js";
import { Refusal, refresher, request } from "../common/api.js";
import { $, h, render, throttled } from "../common/dom.js";
import { bind, offerLeagues, wholeValues } from "../common/forms.js";
import { follow } from "../common/frame.js";
import { balance, hasChances, leagueTag, marks, matchup, showing, status } from "../common/graphics.js";
import { leaguesOf } from "../common/leagues.js";
import { dayOf, empty } from "../common/parts.js";
import { keepPlace } from "../common/place.js";
import { teamsOf } from "../common/teams.js";

/** @import { Signal } from "../common/board.js" */

const PAGE = 48;
const PAUSE_MS = 500;

export function showFinder() {
  const form = $("#search");
  let pages = 1;
  const place = keepPlace(() => pages);
  pages = place.pages;
  /** @type {Game[] | null} */
  let games = null;

  async function load() {
    const { team, ...others } = wholeValues(form);
    const found = [];
    /** @type {string | null} */
    let after = "";
    for (let page = 0; page < pages && after !== null; page++) {
      const response = await request("games", { ...others, search: team, limit: PAGE, after }).catch(asTeam);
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

  const search = answerer(
    { form, parts: [$("#results")], progress: $("#progress") },
    load,
    ({ found, more }) => {
      games = found;
      $("#more").hidden = !more;
      draw();
      place.restore();
    },
  );
  const refresh = throttled(search.refresh, PAUSE_MS);
  const board = follow({ events: "game" }, ({ event }) => {
    if (event === "connection") draw();
    else if (event !== "heartbeat") refresh();
  });
  const suggest = refresher(
    () => teamsOf(form.elements.league.value),
    (teams) => render($("#teams"), ...teams.map(({ code, name }) => h("option", { value: name }, code))),
    () => {}, // The search itself reports a refusal.
  );
  form.elements.league.oninput = suggest;
  bind(form, () => {
    pages = 1;
    search.ask();
  });
  $("#more").onclick = () => {
    pages += 1;
    search.refresh();
  };
  $("#finder").hidden = false;
  offerLeagues(form.elements.league, "Any league");
  search.ask();
  suggest();
}

/**
 * The Team field is sent as `search`, and so that is what the gateway finds fault with.
 * @param {Error} error @returns {never}
 */
function asTeam(error) {
  if (!(error instanceof Refusal && error.fields.search)) throw error;
  const { search, ...others } = error.fields;
  throw new Refusal(error.message, error.status, { ...others, team: search });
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

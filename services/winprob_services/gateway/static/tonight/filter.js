// Tonight's filter, which the address keeps. It chooses among games that the page already has.

import { options } from "../common/address.js";
import { isCloseAndLate } from "../common/close.js";
import { $, h, render } from "../common/dom.js";
import { findLeague, leagues, leaguesOf } from "../common/leagues.js";
import { MANY, teamSearch } from "../common/search.js";

/** Several, with commas between them, are a choice that only the address can make. */
const namedLeagues = () => options.league?.split(",").filter(Boolean) ?? [];
const chosenLeagues = () => namedLeagues().flatMap((name) => findLeague(name) ?? []);

export const isFiltered = () => Boolean(options.league || options.team || options.close);

export function filterMistake() {
  const wrong = namedLeagues().find((name) => !findLeague(name));
  return wrong && `There is no league "${wrong}": give ${leagues.map(({ league }) => league).join(", ")}.`;
}

/** @param {Game[]} games */
export function filtered(games) {
  const chosen = chosenLeagues();
  return games
    .filter((game) => !options.league || chosen.some(({ league }) => league === game.league))
    .filter((game) => !options.close || isCloseAndLate(game))
    .filter(teamSearch(options.team ?? ""));
}

/**
 * A night of a few games in one league needs no filter.
 * @param {Game[]} games
 */
export function showFilter(games) {
  const chosen = chosenLeagues();
  const offered = leaguesOf([...games, ...chosen]);
  const choices = [{ league: "", title: "All" }, ...offered];
  if (offered.length > 1 || games.length > MANY || isFiltered()) $("#filter").hidden = false;
  $("#leagues").hidden = offered.length < 2 && !options.league;
  const value = chosen.map(({ league }) => league).join() || (options.league ?? "");
  if (!choices.some(({ league }) => league === value))
    choices.push({ league: value, title: chosen.map(({ title }) => title).join(" and ") || value });
  render(
    $("#leagues"),
    choices.map(({ league, title }) =>
      h(
        "label",
        { "data-key": league },
        h("input", { type: "radio", name: "league", value: league, checked: league === value }),
        title,
      ),
    ),
  );
}

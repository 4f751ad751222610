// The leagues, their rules and the teams that they list, all of which come in the page.

import { $ } from "./dom.js";

/** @type {{ leagues: Rules[], teams: [code: string, name: string, league: string, aliases: string][] }} */
const listed = JSON.parse($("#listed").textContent ?? "");

export const leagues = listed.leagues;
export const listedTeams = listed.teams;

/** @param {string} name */
const letters = (name) => name.toLowerCase().replace(/[^a-z]/g, "");

/**
 * An address may spell a league in any letter case and punctuation.
 * @param {string} name
 */
export const findLeague = (name) => leagues.find(({ league }) => letters(league) === letters(name));

/**
 * The first league is the one that is assumed where none is stated.
 * @param {{ league?: string | null }} game
 */
export const rulesOf = ({ league }) => leagues.find((rules) => rules.league === league) ?? leagues[0];

/**
 * The leagues of these games, in the gateway's order.
 * @param {Iterable<{ league: string | null }>} games
 */
export function leaguesOf(games) {
  const names = new Set(Array.from(games, (game) => game.league));
  return leagues.filter(({ league }) => names.has(league));
}

// The leagues and their rules, as the gateway serves them.

import { RETRY_MS } from "./api.js";

/**
 * It is empty until `leaguesLoaded`. A Board waits for that, so whatever draws its games need not.
 * @type {Rules[]}
 */
export const leagues = [];

/** @type {Promise<unknown>} */
export const leaguesLoaded = new Promise(function attempt(loaded) {
  fetch("static/leagues.json")
    .then((response) => response.json())
    .then((all) => loaded(leagues.push(...all)))
    .catch(() => setTimeout(attempt, RETRY_MS, loaded));
});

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

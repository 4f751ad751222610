// The teams that a form can offer.

import { get } from "./api.js";
import { SIDES } from "./graphics.js";
import { findLeague, leagues, leaguesOf, listedTeams } from "./leagues.js";

/** @typedef {{ code: string, name: string, league: string }} Team */

const LATEST_GAMES = 400; // A full round of the colleges, men and women.

/**
 * By name, those that a league lists and those of its latest games, since no league lists schools and clubs.
 * With no league, the teams of every league that has had a game lately.
 * @param {string} league @returns {Promise<Team[]>}
 */
export async function teamsOf(league) {
  const games = await get("games", { league, limit: LATEST_GAMES, delay: null });
  const wanted = games.length ? leaguesOf(games) : [findLeague(league) ?? leagues[0]];
  const teams = [
    ...games.flatMap((game) =>
      SIDES.map((side) => [game[side] ?? "", game.display[`${side}_name`], game.league ?? ""]),
    ),
    ...listedTeams,
  ].filter(([code, , own]) => code && wanted.some((rules) => rules.league === own));
  const byCode = new Map(teams.map(([code, name, own]) => [`${own} ${code}`, { code, name, league: own }]));
  return [...byCode.values()].sort((a, b) => a.name.localeCompare(b.name));
}

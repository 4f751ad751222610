// The form that starts a game of any two clubs.

import { $, render } from "../../common/dom.js";
import { cause } from "../operator.js";
import { spreadFields, typedSpread } from "../spread.js";
import { post } from "./scorer.js";
import { randomName } from "./storage.js";

/**
 * `started(id)` gets the id under which the game is served, which is a feed's if one has the same game.
 * @param {Elements["#start form"]} form @param {(id: string) => void} started
 */
export function startForm(form, started) {
  const { home, away } = form.elements;
  /** @param {string} problem */
  const say = (problem) => render($(".problem", form), problem);
  const names = () => ({ home: home.value.trim(), away: away.value.trim() });
  /** @type {string | null} */
  let ownId = null; // It lasts through a failure, so that trying again does not make two games.

  function draw() {
    const { home, away } = names();
    render($("#opening-spread"), spreadFields({ home: home || "Home", away: away || "Away" }));
    say("");
  }

  async function start() {
    const teams = names();
    if (!teams.home || !teams.away) return say("Name both teams.");
    if (teams.home.toLowerCase() === teams.away.toLowerCase()) return say("The teams need different names.");
    const { problem, home_spread } = form.elements.points.value.trim() ? typedSpread(form) : {};
    if (problem) return say(problem);
    ownId ??= `panel-${randomName()}`;
    // No reading goes with it: 0-0 would wipe out a game that a feed has under way.
    const { games } = await post({ game_id: ownId, ...teams, date: today(), home_spread });
    const id = games[ownId];
    ownId = null;
    form.reset();
    draw();
    started(id);
  }

  form.oninput = draw;
  form.onsubmit = async (event) => {
    event.preventDefault();
    form.elements.start.disabled = true;
    await start().catch((error) => say(`Not started: ${cause(error)}`));
    form.elements.start.disabled = false;
  };
  draw();
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - 60000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
}

// The form that starts a game of any two clubs, in any league.

import { DEFAULT_COLOURS } from "../../common/colours.js";
import { $, h, render } from "../../common/dom.js";
import { SIDES } from "../../common/graphics.js";
import { leagues, rulesOf } from "../../common/leagues.js";
import { cause } from "../../common/operator.js";
import { spreadFields, typedSpread } from "../spread.js";
import { post } from "./scorer.js";
import { randomName } from "./storage.js";

const LEAGUE_KEY = "winprob league";
const LENGTHS_KEY = "winprob lengths";
const LENGTHS = /** @type {const} */ (["period_s", "overtime_s"]);

/**
 * `started` gets the id under which the game is served, which is a feed's if one has the same game.
 * @param {Elements["#start form"]} form @param {(id: string, lengths: Lengths) => void} started
 */
export function startForm(form, started) {
  const { home, away, league, neutral } = form.elements;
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

  /** The lengths that this browser last used in the league, or else the league's own. */
  function offerLengths() {
    const rules = rulesOf({ league: league.value });
    const last = JSON.parse(localStorage.getItem(`${LENGTHS_KEY} ${rules.league}`) ?? "{}");
    render($("#format"), `Minutes in a ${rules.periods === 2 ? "half" : "quarter"}`);
    for (const name of LENGTHS) form.elements[name].value = String((last[name] ?? rules[name]) / 60);
  }

  function reset() {
    const last = localStorage.getItem(LEAGUE_KEY);
    form.reset();
    render(
      league,
      leagues.map((rules) => h("option", { value: rules.league }, rules.title)),
    );
    league.value = rulesOf({ league: last }).league;
    offerLengths();
    draw();
  }

  /** A colour field cannot be empty, so one that is as it was gives no colour. */
  function looks() {
    const given = SIDES.flatMap((side) => [form.elements[`${side}_name`], form.elements[`${side}_colour`]]);
    const changed = given.filter((field) => field.value.trim() !== field.defaultValue);
    return Object.fromEntries(changed.map((field) => [field.name, field.value.trim()]));
  }

  async function start() {
    const teams = names();
    if (!teams.home || !teams.away) return say("Name both teams.");
    if (teams.home.toLowerCase() === teams.away.toLowerCase()) return say("The teams need different names.");
    const { problem, home_spread } = form.elements.points.value.trim() ? typedSpread(form) : {};
    if (problem) return say(problem);
    const [period_s, overtime_s] = LENGTHS.map((name) => secondsIn(form.elements[name].value));
    const most = rulesOf({ league: league.value });
    if (!(period_s <= most.period_s && overtime_s <= most.overtime_s))
      return say(`Give 1 to ${most.period_s / 60} minutes for a period, and 1 to ${most.overtime_s / 60} for overtime.`);
    ownId ??= `panel-${randomName()}`;
    // No reading goes with it: 0-0 would wipe out a game that a feed has under way.
    const details = { league: league.value, neutral: neutral.checked || undefined, ...teams, ...looks() };
    const { games } = await post({ game_id: ownId, ...details, date: today(), home_spread });
    const id = games[ownId];
    ownId = null;
    localStorage.setItem(LEAGUE_KEY, league.value);
    localStorage.setItem(`${LENGTHS_KEY} ${most.league}`, JSON.stringify({ period_s, overtime_s }));
    reset();
    started(id, { period_s, overtime_s });
  }

  form.oninput = draw;
  league.oninput = offerLengths;
  form.onsubmit = async (event) => {
    event.preventDefault();
    form.elements.start.disabled = true;
    await start().catch((error) => say(`Not started: ${cause(error)}`));
    form.elements.start.disabled = false;
  };
  for (const side of SIDES) form.elements[`${side}_colour`].defaultValue = DEFAULT_COLOURS[side];
  reset();
}

/**
 * From "8", "7,5" or "7:30". Anything else, or less than a minute, is NaN.
 * @param {string} minutes
 */
function secondsIn(minutes) {
  const [, whole, seconds = 0] = /^(\d+(?:\.\d+)?)(?::([0-5]\d))?$/.exec(minutes.trim().replace(",", ".")) ?? [];
  return Number(whole) >= 1 ? Math.round(60 * Number(whole)) + Number(seconds) : NaN;
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - 60000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
}

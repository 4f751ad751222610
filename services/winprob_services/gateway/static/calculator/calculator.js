// The calculator. Its address holds the situation, so the address is the link to share.

import { options, remember } from "../common/address.js";
import { Refusal, get, refresher } from "../common/api.js";
import { DEFAULT_COLOURS, styleOf } from "../common/colours.js";
import { $, h, render } from "../common/dom.js";
import { bind, copies, fieldsOf, offer, offerLeagues, values } from "../common/forms.js";
import "../common/frame.js";
import { SIDES, balance } from "../common/graphics.js";
import { findLeague, leagues, leaguesLoaded, rulesOf } from "../common/leagues.js";
import { facts } from "../common/parts.js";
import { periodLength } from "../common/periods.js";

const EXAMPLE = { clock: "0:18", margin: "-2", ball: "home" };
const NAMES = { home: "Home", away: "Away" };

const form = $("#situation");
const answer = $("#answer");
const { league, period, clock, model, one_and_one } = form.elements;

/** @param {Reply<"calc">} result */
function show(result) {
  const spread = result.home_spread;
  answer.classList.remove("doubtful");
  render(
    answer,
    h(
      "div.chances",
      SIDES.map((side) => h(`div.${side}`, h("h2", NAMES[side]), h("b.pct", result[`${side}_pct`]))),
    ),
    balance({ display: { away_percent: 100 * result.p_away } }),
    h("p.odds", result.underdog ? `${NAMES[result.underdog]}: ${result.odds}` : "About even"),
    facts([
      ["Leverage", `${result.leverage.toFixed(1)}×`],
      ["Home spread", spread == null ? "No spread" : spread.toFixed(1)],
      ["Phase", result.phase.replace("_", " ")],
    ]),
  );
}

/** @param {Refusal} refusal */
const refused = ({ message }) => render(answer, h("p.refused", message[0].toUpperCase() + message.slice(1)));

async function load() {
  // A browser reads a number that it cannot parse as empty, which would give the answer to another question.
  const garbled = fieldsOf(form).find((field) => field.validity.badInput);
  if (garbled) throw new Refusal(`${garbled.labels?.[0].textContent} is not a number`);
  answer.classList.add("doubtful");
  return get("calc", { ...values(form), delay: null });
}

const calculate = refresher(load, show, refused);

const offerModels = refresher(
  () => get("models", { league: league.value, delay: null }),
  ({ models, default: usual }) =>
    offer(model, [["", `Default (${usual})`], ...models.map((name) => [name, name])]),
  refused,
);

function fitToLeague() {
  offer(
    period,
    rules.period_names.map((name, i) => [String(i + 1), name]),
  );
  const [label] = one_and_one.labels ?? [];
  label.hidden = !rules.one_and_ones && !one_and_one.checked;
  clock.placeholder = `${periodLength(rules, Number(period.value)) / 60}:00`;
}

await leaguesLoaded;
let rules = findLeague(options.league ?? "") ?? leagues[0];

// The last period stays the last, and an overtime the same overtime.
league.oninput = () => {
  const toGo = rules.periods - Number(period.value);
  rules = rulesOf({ league: league.value });
  period.replaceChildren();
  one_and_one.checked &&= rules.one_and_ones > 0;
  fitToLeague();
  period.value = String(Math.min(Math.max(rules.periods - toGo, 1), period.length));
  offerModels();
};

if (!Object.keys(values(form)).some((name) => name !== "league" && name in options))
  remember({ period: String(rules.periods), ...EXAMPLE });
answer.style.cssText = styleOf(DEFAULT_COLOURS);
bind(form, () => {
  fitToLeague();
  calculate();
});
await offerLeagues(league);
fitToLeague();
copies($("#copy"), () => location.href);
calculate();
offerModels();

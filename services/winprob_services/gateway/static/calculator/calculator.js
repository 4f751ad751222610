// The calculator. Its address holds the situation, so the address is the link to share.

import { options, remember } from "../common/address.js";
import { Refusal, get, refresher } from "../common/api.js";
import { kit } from "../common/colours.js";
import { $, h, render } from "../common/dom.js";
import { bind, copies, fieldsOf, offer, values } from "../common/forms.js";
import "../common/frame.js";
import { SIDES, balance } from "../common/graphics.js";
import { facts } from "../common/parts.js";

const EXAMPLE = { period: "4", clock: "0:18", margin: "-2", ball: "home" };
const NAMES = { home: "Home", away: "Away" };

const form = $("#situation");
const answer = $("#answer");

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

if (!Object.keys(values(form)).some((name) => name in options)) remember(EXAMPLE);
answer.style.cssText = kit({ home: null, away: null });
bind(form, calculate);
copies($("#copy"), () => location.href);
calculate();
refresher(
  () => get("models", { delay: null }),
  ({ models, default: usual }) =>
    offer(form.elements.model, [["", `Default (${usual})`], ...models.map((name) => [name, name])]),
  refused,
)();

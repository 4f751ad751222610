// What the scorer's panel looks like. A button names its `act`, and its key is in `aria-keyshortcuts`.

import { h } from "../../common/dom.js";
import { periodName, periods } from "../../common/periods.js";
import { clockText } from "./clock.js";

/** @import { Scoresheet } from "./scoresheet.js" */
/** @typedef {"score" | "foul" | "giveBall" | "run" | "nudge" | "undo" | "nextPeriod" | "end"} Act */

const KEYS = {
  away: { points: ["A", "S", "D"], foul: "F", ball: "ArrowLeft" },
  home: { points: ["J", "K", "L"], foul: "H", ball: "ArrowRight" },
};
/** @type {Record<string, string>} */
const CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @param {Act} act @param {string} key @param {Child} label @param {Attributes} more */
function button(act, key, label, { side, by, ...attributes } = {}) {
  return h(
    `button.${act}`,
    { "data-act": act, "data-side": side, "data-by": by, "aria-keyshortcuts": key, ...attributes },
    h("span", label),
    h("kbd", { "aria-hidden": "true" }, CAPS[key] ?? key.replace("Shift+", "⇧")),
  );
}

/** @param {Scoresheet} sheet @param {Side} side */
export function team({ state, record }, side) {
  const [name, keys] = [record.names[side], KEYS[side]];
  /** @type {typeof button} */
  const press = (act, key, label, more) => button(act, key, label, { side, disabled: state.final, ...more });
  return [
    h("header", h("h3", name), h("output.points", { "aria-label": "Score" }, String(state[`${side}_score`]))),
    h(
      "div.keys.baskets",
      keys.points.map((key, i) => press("score", key, `+${i + 1}`, { by: i + 1 })),
    ),
    h(
      "div.keys.split",
      press("score", `Shift+${keys.points[0]}`, "− point", { by: -1 }),
      press("giveBall", keys.ball, "Ball", { "aria-pressed": String(state.ball === side) }),
    ),
    h(
      "div.keys.split",
      press("foul", `Shift+${keys.foul}`, "− foul", { by: -1 }),
      press("foul", keys.foul, ["Fouls ", h("b", String(state[`${side}_fouls`] ?? "?"))], { by: 1 }),
    ),
  ];
}

/** @param {Scoresheet} sheet */
export function timer({ rules, state, clock, isRunning }) {
  const disabled = state.final;
  return [
    h(
      "header",
      h("h3", state.final ? "Final" : periodName(rules, state.period)),
      h(`div.time.${isRunning ? "running" : ""}`, { role: "timer" }, clockText(clock)),
    ),
    button("run", "Space", isRunning ? "Stop" : "Start", { class: isRunning && "running", disabled: !clock }),
    h(
      "div.keys",
      button("nudge", "ArrowDown", "−1 s", { by: -1, disabled }),
      button("nudge", "ArrowUp", "+1 s", { by: 1, disabled }),
    ),
  ];
}

/**
 * A new period makes new options, so that the list forgets an earlier choice.
 * @param {Scoresheet} sheet
 */
export const periodChoices = ({ rules, state: { period } }) =>
  periods(rules, period + 1).map(({ name }, i) =>
    h("option", { value: i + 1, selected: i + 1 === period, "data-key": period }, name),
  );

/**
 * `asking` is the act that waits for a second press.
 * @param {Scoresheet} sheet @param {string | null} asking
 */
export function steps({ rules, state, lastStep, hasNextPeriod }, asking) {
  const next = state.period < rules.periods ? "Next period" : "Overtime";
  /** @param {Act} act @param {string} key @param {string} label */
  const ask = (act, key, label) =>
    button(act, key, asking === act ? "Press again" : label, {
      disabled: state.final || (act === "nextPeriod" && !hasNextPeriod),
      class: asking === act && "primary",
    });
  return [
    button("undo", "Z", lastStep ? `Undo ${lastStep}` : "Undo", { disabled: !lastStep }),
    ask("nextPeriod", "N", next),
    ask("end", "E", "End game"),
  ];
}

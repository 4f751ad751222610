// A spread, typed as it is spoken: who is favoured, and by how much.

import { h } from "../common/dom.js";
import { SIDES } from "../common/graphics.js";

const MAX_SPREAD = 50;

/** @param {Sides<string>} names @param {Side} favourite */
export const spreadFields = (names, favourite = "home") => [
  h(
    "select",
    { name: "favourite", "aria-label": "Favourite" },
    SIDES.map((side) => h("option", { value: side, selected: side === favourite }, names[side])),
  ),
  h("span.muted", "by"),
  h("input", {
    name: "points",
    "aria-label": "Favoured by",
    inputmode: "decimal",
    autocomplete: "off",
    placeholder: "points",
  }),
];

/**
 * The `home_spread` in a form's fields, or else the `problem`. "-9" is how a favourite's line is quoted.
 * @param {Form<SpreadFields>} form
 */
export function typedSpread({ elements: { favourite, points } }) {
  const text = points.value.trim().replace(",", ".");
  const by = Number(/^[-−–]?(\d+\.?\d*|\.\d+)$/.exec(text)?.[1]);
  if (by <= MAX_SPREAD) return { home_spread: favourite.value === "home" ? 0 - by : by };
  return { problem: `Choose the favourite, and give its margin as 0 to ${MAX_SPREAD} points.` };
}

/** @param {number} spread @param {Sides<string>} names */
export const spreadText = (spread, { home, away }) =>
  spread ? `${spread < 0 ? home : away} -${Math.abs(spread)}` : "Pick'em";

// Forms whose state lives in the page's address.

import { options, remember } from "./address.js";
import { h } from "./dom.js";
import { findLeague, leagues, leaguesLoaded } from "./leagues.js";

/** @param {HTMLFormElement} form */
export const fieldsOf = (form) => /** @type {Field[]} */ ([...form.elements]);

/**
 * What a form holds. A box that is ticked gives its value, and one that is not gives "".
 * @param {HTMLFormElement} form
 */
export function values(form) {
  const names = fieldsOf(form)
    .map((field) => field.name)
    .filter(Boolean);
  const data = new FormData(form);
  return Object.fromEntries(names.map((name) => [name, data.getAll(name).join(",").trim()]));
}

/**
 * Fill `form` from the address, and from then on keep the address up to date and call `changed`.
 * @param {HTMLFormElement} form @param {() => void} changed
 */
export function bind(form, changed) {
  for (const field of fieldsOf(form)) {
    const value = options[field.name];
    if (value === undefined) continue;
    if (field instanceof HTMLSelectElement || !["radio", "checkbox"].includes(field.type))
      choose(field, value);
    else if (value.toLowerCase().split(",").includes(field.value)) field.checked = true;
  }
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    remember(values(form));
    changed();
  };
}

/**
 * Give a list its `[value, label]` choices, keeping what is chosen even if that is not among them.
 * @param {HTMLSelectElement} select @param {string[][]} choices
 */
export function offer(select, choices) {
  const chosen = select.value;
  const fresh = choices.map(([value, label]) => h("option", { value }, label));
  if (fresh.length === select.length && fresh.every((option, i) => option.isEqualNode(select[i]))) return;
  select.replaceChildren(...fresh);
  if (chosen) choose(select, chosen);
}

/**
 * Give a list the leagues, after a choice of none if that has a label.
 * @param {HTMLSelectElement} select @param {string} [none]
 */
export async function offerLeagues(select, none) {
  await leaguesLoaded;
  const known = findLeague(select.value);
  if (known) choose(select, known.league);
  offer(select, [...(none ? [["", none]] : []), ...leagues.map(({ league, title }) => [league, title])]);
}

/** @param {Field} field @param {string} value */
function choose(field, value) {
  field.value = value;
  if (field.value === value) return;
  // A field drops what it cannot hold. Kept, it is either understood by the gateway or refused by name.
  if (field instanceof HTMLSelectElement) field.add(new Option(value, value, false, true));
  else Object.assign(field, { type: "text", value });
}

/**
 * Make `button` copy what `text()` returns, and say so.
 * @param {HTMLButtonElement} button @param {() => string} text
 */
export function copies(button, text) {
  const label = button.textContent;
  button.onclick = () => {
    // navigator.clipboard exists only on https and localhost, and a studio's network is often neither.
    document.addEventListener(
      "copy",
      (event) => {
        event.clipboardData?.setData("text/plain", text());
        event.preventDefault();
      },
      { once: true },
    );
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    setTimeout(() => (button.textContent = label), 1500);
  };
}

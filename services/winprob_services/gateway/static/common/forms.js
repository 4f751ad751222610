// Forms whose state lives in the page's address. What a field cannot take is told beside it, never dropped.

import { options, remember } from "./address.js";
import { Refusal } from "./api.js";
import { h } from "./dom.js";
import { findLeague, leagues } from "./leagues.js";

const YES = ["true", "1", "yes", "y", "on"];
const NO = ["false", "0", "no", "n", "off"];

/**
 * For each form, the options of the address that none of its boxes could take.
 * @type {WeakMap<HTMLFormElement, Record<string, string>>}
 */
const untaken = new WeakMap();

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
 * `values`, or a Refusal if they are not all that was typed.
 * @param {HTMLFormElement} form
 */
export function wholeValues(form) {
  const faults = unreadable(form);
  if (Object.keys(faults).length) throw new Refusal("a field cannot be read", undefined, faults);
  return values(form);
}

/**
 * A browser reads a number or a date that it cannot parse as empty, which would ask another question.
 * @param {HTMLFormElement} form @returns {Record<string, string>}
 */
function unreadable(form) {
  const garbled = fieldsOf(form)
    .filter((field) => field.validity.badInput)
    .map(({ name, type }) => [name, type === "date" ? "must be a whole date that exists" : "must be a number"]);
  return { ...untaken.get(form), ...Object.fromEntries(garbled) };
}

/**
 * Put each fault beside its field, in place of any before. Returns them as sentences, under their labels.
 * @param {HTMLFormElement} form @param {Record<string, string>} faults
 */
export function showFaults(form, faults = {}) {
  for (const note of form.querySelectorAll(".fault")) note.remove();
  for (const field of form.querySelectorAll("[aria-invalid]"))
    for (const name of ["aria-invalid", "aria-describedby"]) field.removeAttribute(name);
  return Object.entries(faults).map(([name, problem]) => {
    const field = fieldsOf(form).find((one) => one.name === name);
    const holder = field?.closest(".choice")?.parentElement ?? field?.closest("label");
    const label = holder?.querySelector("legend, span")?.textContent ?? name.replaceAll("_", " ");
    if (field && holder) {
      // Hidden, it describes the field without becoming part of its name.
      const id = `${form.id}-${name}-fault`;
      holder.append(h("small.fault", { id, "aria-hidden": "true" }, sentence(problem)));
      field.setAttribute("aria-invalid", "true");
      field.setAttribute("aria-describedby", id);
    }
    return sentence(`${label} ${problem}`);
  });
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

/**
 * Fill `form` from the address, and from then on keep the address up to date and call `changed`.
 * @param {HTMLFormElement} form @param {() => void} changed
 */
export function bind(form, changed) {
  untaken.set(form, fill(form));
  let faults = unreadable(form);
  showFaults(form, faults);
  form.onsubmit = (event) => event.preventDefault();
  const edited = () => {
    const before = faults;
    untaken.delete(form);
    faults = unreadable(form);
    if (Object.keys({ ...before, ...faults }).length) showFaults(form, faults);
    remember(values(form));
    changed();
  };
  form.oninput = edited;
  // From empty to unreadable, or back, a field's value is "" throughout, so there is no input event.
  form.addEventListener("keyup", () => JSON.stringify(unreadable(form)) !== JSON.stringify(faults) && edited());
}

/**
 * Returns the faults of the options that it could not put in.
 * @param {HTMLFormElement} form
 */
function fill(form) {
  /** @type {Record<string, string>} */
  const faults = {};
  for (const [name, value] of Object.entries(options)) {
    const fields = fieldsOf(form).filter((field) => field.name === name);
    if (!fields.length || value == null) continue;
    if (!["radio", "checkbox"].includes(fields[0].type)) {
      choose(fields[0], value);
      continue;
    }
    const boxes = /** @type {HTMLInputElement[]} */ (fields);
    for (const word of value.toLowerCase().match(/[^,\s]+/g) ?? []) {
      const box = boxes.find((one) => spellingsOf(one).includes(word));
      if (box) box.checked = true;
      else if (![...YES, ...NO].includes(word)) faults[name] = `cannot be '${word.slice(0, 40)}', as in the address`;
    }
  }
  return faults;
}

/**
 * The usual choice has no value, so it goes by the first word of its label.
 * @param {HTMLInputElement} box
 */
function spellingsOf({ value, labels }) {
  const word = (value || labels?.[0]?.textContent?.trim().split(" ")[0] || "").toLowerCase();
  return [YES, NO].find((words) => words.includes(word)) ?? [word];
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
export function offerLeagues(select, none) {
  const known = findLeague(select.value);
  if (known) choose(select, known.league);
  offer(select, [...(none ? [["", none]] : []), ...leagues.map(({ league, title }) => [league, title])]);
}

/**
 * Set a field. A list's choice may be given by its label, and in any letter case.
 * @param {Field} field @param {string} value
 */
export function choose(field, value) {
  field.value = value;
  if (field.value === value) return;
  const spelling = value.trim().toLowerCase();
  const choices = field instanceof HTMLSelectElement ? [...field.options] : [];
  const meant = choices.find((one) => [one.value, one.text].some((text) => text.toLowerCase() === spelling));
  if (meant) meant.selected = true;
  // A field drops what it cannot hold. Kept, it is either understood by the gateway or refused by name.
  else if (field instanceof HTMLSelectElement) field.add(new Option(value, value, false, true));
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

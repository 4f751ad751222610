// The delay, which belongs to the tab: a page that Back returns to has an address from before it was set.

import { options, remember } from "./address.js";
import { $, h, render, targetOf } from "./dom.js";

const KEY = "winprob delay";
const LONGER_MS = 1500; // The pause in typing after which a longer delay applies.
const SHORTER_MS = 4000; // On the way from 30 to 120 are 1 and 12, which would give the game away.
const TAP_MS = 600; // A tap takes the focus before it follows its link, and a reload would cancel it.
const LINK_MS = 5000;

const form = $("#delay");
const field = form.elements.delay;
const problem = form.appendChild(h("p.problem", { role: "alert" }));
const present = () => options.delay ?? "";
const kept = () => sessionStorage.getItem(KEY) ?? present();

const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (arrival?.type === "back_forward" || !present()) remember({ delay: kept() });
const loaded = present();
let typed = false;
let timer = 0;

/** Make the address's delay the tab's, and give it and the token to the links between pages. */
export function carryOptions() {
  const seconds = Number(present());
  if (seconds >= Number(field.min) && seconds <= Number(field.max)) sessionStorage.setItem(KEY, present());
  for (const anchor of document.links) {
    if (anchor.origin !== location.origin || anchor.hash) continue;
    const address = new URL(anchor.href);
    for (const name of ["delay", "token"]) {
      if (options[name]) address.searchParams.set(name, options[name]);
      else address.searchParams.delete(name);
    }
    anchor.href = address.href;
  }
}

/** Take what has been typed. Wherever the reader goes next has it, even before this page does. */
function take() {
  if (!typed || !field.validity.valid) return;
  remember({ delay: String(Number(field.value) || "") });
  carryOptions();
}

/** @param {number} ms */
function applyIn(ms) {
  clearTimeout(timer);
  if (!typed) return;
  timer = setTimeout(() => {
    take();
    if (present() === loaded) return;
    history.replaceState({ typing: document.activeElement === field }, "");
    location.reload();
  }, ms);
}

carryOptions();
form.noValidate = true;
field.autocomplete = "off"; // Or Back would put an earlier value in it.
field.value = loaded;
if (history.state?.typing) field.focus();

field.oninput = () => {
  typed = true;
  const { valid } = field.validity;
  const still = Number(loaded) ? `${loaded} seconds behind` : "live";
  render(problem, !valid && `Give ${field.min} to ${field.max} seconds. This page is still ${still}.`);
  if (!field.value) clearTimeout(timer);
  else applyIn(Number(field.value) > Number(loaded) ? LONGER_MS : SHORTER_MS);
};
field.onblur = () => {
  take();
  applyIn(TAP_MS);
};
form.addEventListener("submit", (event) => {
  event.preventDefault();
  field.blur();
  applyIn(0);
});
// Safari follows a link without taking the focus from the field.
addEventListener("click", (event) => {
  if (!targetOf(event).closest("a[href]")) return;
  take();
  applyIn(LINK_MS);
});

// The back-forward cache brings a page back as it was left, so it is left blank.
addEventListener("pagehide", () => {
  take();
  document.body.classList.add("left");
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  if (kept() === loaded && present() === loaded) return document.body.classList.remove("left");
  remember({ delay: kept() });
  location.reload();
});

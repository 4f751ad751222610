// What is wrong with a feed, at the top of every page but the overlay.

import { get } from "../common/api.js";
import { $, h, render } from "../common/dom.js";

const POLL_MS = 3000;

/**
 * An option must not be broken at its hyphens.
 * @param {string} text
 */
const marked = (text) => text.split(/(--[a-z-]+)/).map((part, index) => (index % 2 ? h("code", part) : part));

/** @param {Schemas["Notice"]} notice */
const line = ({ problem, advice }) => h("p", h("b", problem), " ", marked(advice));

async function refresh() {
  // Without an answer the last notices stay. The page itself says when the gateway is away.
  const notices = !document.hidden && (await get("notices", { delay: null }).catch(() => null));
  if (notices) render($("#notices"), notices.map(line));
  setTimeout(refresh, POLL_MS);
}
refresh();

// The scorers' records, kept in the browser. Every tab can show one, but only the last to use it sends it.

/** @import { SheetRecord } from "./scoresheet.js" */

const PREFIX = "winprob scorer ";
const TAB_KEY = "winprob tab";
const KEPT_MS = 12 * 3600 * 1000;

export const randomName = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

export const TAB = sessionStorage.getItem(TAB_KEY) ?? randomName();
sessionStorage.setItem(TAB_KEY, TAB);

/** @param {SheetRecord} record */
export const save = (record) => localStorage.setItem(PREFIX + record.id, JSON.stringify(record));

/** @param {string} id */
export const discard = (id) => localStorage.removeItem(PREFIX + id);

/** Tonight's records. Older ones are discarded. */
export function records() {
  /** @type {SheetRecord[]} */
  const all = Object.entries(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([, text]) => JSON.parse(text));
  /** @param {SheetRecord} record */
  const isOld = (record) => Date.now() - record.changedAt > KEPT_MS;
  for (const record of all.filter(isOld)) discard(record.id);
  return all.filter((record) => !isOld(record));
}

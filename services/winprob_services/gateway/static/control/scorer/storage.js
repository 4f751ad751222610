// The scorers' records, kept in the browser. Every tab can show one, but only the last to use it sends it.

const PREFIX = "winprob scorer ";
const TAB_KEY = "winprob tab";
const KEPT_MS = 12 * 3600 * 1000;

export const randomName = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

export const TAB = sessionStorage.getItem(TAB_KEY) ?? randomName();
sessionStorage.setItem(TAB_KEY, TAB);

export const save = (record) => localStorage.setItem(PREFIX + record.id, JSON.stringify(record));
export const discard = (id) => localStorage.removeItem(PREFIX + id);

/** Tonight's records. Older ones are discarded. */
export function records() {
  const all = Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => JSON.parse(localStorage.getItem(key)));
  const isOld = (record) => Date.now() - record.changedAt > KEPT_MS;
  for (const record of all.filter(isOld)) discard(record.id);
  return all.filter((record) => !isOld(record));
}

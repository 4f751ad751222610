// The reader's place on a page that fills after it loads, which is too late for the browser to find it again.

const KEY = "winprob place";

const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const slot = `${KEY} ${location.pathname}`;

/** Whether Back or Forward led here. */
export const isReturn = arrival?.type === "back_forward";

/**
 * The place that was left, with the count of pages that had been loaded there, and a function to call once
 * the page is full, which goes back to it.
 * @param {() => number} pagesNow
 */
export function keepPlace(pagesNow = () => 1) {
  const kept = arrival?.type !== "navigate" && sessionStorage.getItem(slot);
  /** @type {{ pages: number, top: number }} */
  let { pages, top } = kept ? JSON.parse(kept) : { pages: 1, top: 0 };
  addEventListener("pagehide", () =>
    sessionStorage.setItem(slot, JSON.stringify({ pages: pagesNow(), top: scrollY })),
  );
  function restore() {
    if (top) scrollTo(0, top);
    top = 0;
  }
  return { pages, restore };
}

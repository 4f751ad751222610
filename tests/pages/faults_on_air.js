// Run in the overlay: show each of `cases`, and list whatever is cut off, overlaps or leaves the safe area.

/** @param {{ options: Record<string, unknown>, wanted: string }[]} cases */
export default async function faultsOnAir(cases) {
  const stage = /** @type {HTMLElement} */ (document.querySelector("#stage"));
  const SLACK = 1; // Pixels, for rounding.
  const BOXES = ".figure, .title, .sponsor, .logo, .heading, .status, .team, .insert, .slot, .body, .graphic";
  const PATIENCE_MS = 30000;
  const [x, y] = [innerWidth, innerHeight];
  const safe = new DOMRect(0.05 * x, 0.05 * y, 0.9 * x, 0.9 * y);
  const pause = () => new Promise((wake) => setTimeout(wake));

  /** @param {DOMRect} inner @param {DOMRect} outer */
  const isInside = (inner, outer) =>
    inner.left > outer.left - SLACK &&
    inner.right < outer.right + SLACK &&
    inner.top > outer.top - SLACK &&
    inner.bottom < outer.bottom + SLACK;

  /** @param {DOMRect} a @param {DOMRect} b */
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;

  /** Each picture and each line of text, less the room that a font leaves above and below its letters. */
  function* inks() {
    for (const element of stage.querySelectorAll("img"))
      yield { element, box: element.getBoundingClientRect() };
    const [texts, range] = [document.createTreeWalker(stage, NodeFilter.SHOW_TEXT), new Range()];
    while (texts.nextNode()) {
      const element = /** @type {HTMLElement} */ (texts.currentNode.parentElement);
      range.selectNode(texts.currentNode);
      for (const { x, y, width, height } of range.getClientRects())
        yield { element, box: new DOMRect(x, y + 0.15 * height, width, 0.7 * height) };
    }
  }

  function* faults() {
    const graphic = /** @type {HTMLElement} */ (stage.querySelector(".graphic"));
    if (!isInside(graphic.getBoundingClientRect(), safe)) yield "the graphic leaves the safe area";
    const all = [...inks()];
    for (const [index, { element, box }] of all.entries()) {
      const name = element.className || element.parentElement?.className;
      // A crawl's games roll out of its plate, so each need only keep to its own slot.
      const rolls = element.closest(".slot");
      for (let holder = element.closest(BOXES); holder; holder = holder.parentElement?.closest(BOXES) ?? null) {
        if (!isInside(box, holder.getBoundingClientRect())) yield `${name} spills out of ${holder.className}`;
        if (holder === rolls) break;
      }
      const others = all.slice(index + 1).filter((other) => other.element.closest(".slot") === rolls);
      const other = others.find((other) => overlap(box, other.box));
      if (other) yield `${name} overlaps ${other.element.className}`;
    }
  }

  const found = [];
  for (const { options, wanted } of cases) {
    delete stage.dataset.position; // It is back once the overlay has drawn again.
    Reflect.get(window, "update")(options);
    const deadline = Date.now() + PATIENCE_MS;
    while (!stage.dataset.position || !stage.querySelector(wanted)) {
      if (Date.now() > deadline) throw new Error(`${wanted} never came`);
      await pause();
    }
    for (const fault of new Set(faults())) found.push(`${fault}: ${Object.values(options)}`);
  }
  return found;
}

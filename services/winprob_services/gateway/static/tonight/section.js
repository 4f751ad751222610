// One section's cards. Only those whose games have changed are built again.

import { $, h, render } from "../common/dom.js";

export class Section {
  /** @type {Map<string, { inputs: unknown[], element: Element }>} */
  #drawn = new Map();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /**
   * `inputsOf` gives the arguments of `view` for an id. Without any, the game has gone and leaves a gap.
   * @template {unknown[]} Inputs
   * @param {string[]} ids
   * @param {(...inputs: Inputs) => Element} view
   * @param {(id: string) => Inputs | undefined} inputsOf
   */
  show(ids, view, inputsOf) {
    const cards = ids.map((id) => {
      const [own, old] = [inputsOf(id), this.#drawn.get(id)];
      const inputs = own ? [view, ...own] : [null];
      if (old && inputs.every((input, i) => input === old.inputs[i])) return old;
      return { inputs, element: own ? view(...own) : h("div.gap") };
    });
    const grid = $(".cards", this.element);
    render(grid, ...cards.map(({ element }) => element));
    this.#drawn = new Map(ids.map((id, i) => [id, { inputs: cards[i].inputs, element: grid.children[i] }]));
    this.element.hidden = !ids.length;
    $("h2", this.element).dataset.count = String(ids.length);
  }
}

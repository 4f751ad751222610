// The game's chart on the page: the pointer, the keyboard and zoom.

import { $, h, render } from "../common/dom.js";
import { drawing, scalesOf } from "./drawing.js";
import { figureOf, indexOf, nearest } from "./figure.js";
import { describe } from "./labels.js";
import { savePicture } from "./picture.js";

/** @import { Range } from "./axis.js" */
/** @import { Scales } from "./drawing.js" */
/** @import { Figure, View } from "./figure.js" */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1 / 3, "=": 1 / 3, "-": 3, Escape: Infinity };
const NARROWEST = 1 / 300; // Of the whole axis: ten seconds of a game.
const LEAST_DRAG_PX = 8;
const LABEL_GAP_PX = 14;

export class Chart {
  /** @type {{ figure: Figure, scales: Scales } | undefined} */
  #shown;
  /** @type {Range | undefined} */
  #zoom;
  /** @type {string | undefined} */
  #pointed; // The id of the play that has the label.
  #isChosen = false; // Whether the reader chose it, rather than passed over it.
  /** @type {Range | undefined} */
  #drag; // In pixels.

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    element.onkeydown = (event) => this.#press(event);
    element.onpointerdown = element.onpointermove = (event) => this.#follow(event);
    element.onpointerup = () => this.#release();
    // A finger cannot hover, so its label stays once it is lifted.
    element.onpointerleave = ({ pointerType }) =>
      pointerType === "mouse" && !this.#isChosen && this.#label(undefined);
    element.onblur = ({ relatedTarget }) => relatedTarget === $("#zoom") || this.#label(undefined);
    element.ondblclick = () => this.#scale(Infinity);
    $("#zoom").onclick = () => this.#scale(ZOOMS["+"]);
    $("#unzoom").onclick = () => {
      element.focus();
      this.#scale(Infinity);
    };
    new ResizeObserver(() => this.#draw()).observe(element);
  }

  /**
   * Without a view the chart is blank, as while its rows are on their way.
   * @param {View} [view]
   */
  show(view) {
    if (view?.real !== this.#shown?.figure.real) this.#zoom = undefined;
    if (view) return this.#draw(figureOf(view));
    this.#shown = undefined;
    render($(".plot", this.element));
    this.#label(undefined);
  }

  /**
   * Move the keyboard to the chart, and the chart to one play.
   * @param {string} [id]
   */
  point(id) {
    if (!id || !this.#shown) return;
    const { figure, scales } = this.#shown;
    const place = figure.x[indexOf(figure, id)];
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
    if (this.#zoom && place !== undefined && !scales.shows(place))
      this.#centre(place, this.#zoom[1] - this.#zoom[0]);
    this.#label(id, { aloud: true });
  }

  async download() {
    if (this.#shown) await savePicture(this.#shown.figure, this.#zoom, this.element);
  }

  #draw(figure = this.#shown?.figure) {
    const { clientWidth, clientHeight } = this.element;
    if (!figure || !clientWidth) return;
    const scales = scalesOf(figure, clientWidth, clientHeight, this.#zoom);
    this.#shown = { figure, scales };
    render($(".plot", this.element), drawing(figure, scales));
    $("#unzoom").hidden = !this.#zoom;
    this.#decorate();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const figure = this.#shown?.figure;
    const { key, altKey, ctrlKey, metaKey } = event;
    if (!(key in STEPS || key in ZOOMS) || altKey || ctrlKey || metaKey || !figure?.rows.length) return;
    event.preventDefault();
    if (key in ZOOMS) return this.#scale(ZOOMS[key]);
    const { rows } = figure;
    const at = indexOf(figure, this.#pointed);
    this.point(rows[clamp((at < 0 ? this.#lastInView() + 1 : at) + STEPS[key], 0, rows.length - 1)].play_id);
  }

  /** @param {PointerEvent} event */
  #follow({ type, clientX, pointerType, pointerId, button }) {
    if (!this.#shown) return;
    const { figure, scales } = this.#shown;
    const px = clamp(
      clientX - this.element.getBoundingClientRect().left,
      scales.upper.left,
      scales.upper.right,
    );
    if (type === "pointerdown" && pointerType === "mouse" && button === 0) {
      this.element.setPointerCapture(pointerId);
      this.#drag = [px, px];
    }
    if (this.#drag) this.#drag[1] = px;
    this.#label(nearest(figure, scales.placeAt(px))?.play_id);
  }

  #release() {
    const drag = this.#drag;
    this.#drag = undefined;
    if (!drag || !this.#shown || Math.abs(drag[1] - drag[0]) < LEAST_DRAG_PX) return this.#decorate();
    const [from, to] = drag.map(this.#shown.scales.placeAt);
    this.#centre((from + to) / 2, Math.abs(to - from));
  }

  /**
   * Zoom about the play that has the label, or else the last in view.
   * @param {number} factor
   */
  #scale(factor) {
    if (!this.#shown) return;
    const { figure } = this.#shown;
    const [from, to] = this.#zoom ?? [0, figure.end];
    const about = figure.x[indexOf(figure, this.#pointed)] ?? figure.x[this.#lastInView()] ?? from;
    this.#centre(about, factor * (to - from));
  }

  /** @param {number} place @param {number} wanted The length of axis to show. */
  #centre(place, wanted) {
    const end = this.#shown?.figure.end ?? 0;
    const length = Math.max(wanted, NARROWEST * end);
    const from = clamp(place - length / 2, 0, end - length);
    // The end is given as it is, since a sum might fall short of it and lose the last play.
    this.#zoom = length < end ? [from, from === end - length ? end : from + length] : undefined;
    this.#draw();
  }

  #lastInView() {
    return this.#shown?.figure.x.findLastIndex((place) => place <= (this.#zoom?.[1] ?? Infinity)) ?? -1;
  }

  /** @param {string | undefined} id */
  #label(id, { aloud = false } = {}) {
    [this.#pointed, this.#isChosen] = [id, aloud];
    const words = this.#decorate();
    render($("#readout"), aloud && words && Object.values(words).flat().filter(Boolean).join(". "));
  }

  /** Draw what lies over the chart, and return the label's words. */
  #decorate() {
    const layer = $(".over", this.element);
    const index = this.#shown ? indexOf(this.#shown.figure, this.#pointed) : -1;
    const [from, to] = this.#drag?.toSorted((a, b) => a - b) ?? [0, 0];
    const band =
      to - from >= LEAST_DRAG_PX && h("span.band", { style: `left: ${from}px; width: ${to - from}px` });
    if (!this.#shown?.scales.shows(this.#shown.figure.x[index])) return void render(layer, band);
    const { figure, scales } = this.#shown;
    const [x, y] = [scales.x(figure.x[index]), scales.chance(figure.rows[index].p_home)];
    const words = describe(figure, index);
    render(
      layer,
      h("span.rule", {
        style: `left: ${x}px; top: ${scales.upper.top}px; bottom: ${scales.height - scales.lower.bottom}px`,
      }),
      h("span.dot", { style: `left: ${x}px; top: ${y}px` }),
      h(
        "div.label",
        h("p.note", words.moment),
        h("b", words.chances),
        h("p", words.play),
        words.notes.map((note) => h("p.note", note)),
      ),
      band,
    );
    // It goes toward the middle from its point, so it covers neither that point nor the chart's edge.
    const label = $(".label", layer);
    const left = x < scales.width / 2 ? x + LABEL_GAP_PX : x - LABEL_GAP_PX - label.offsetWidth;
    const top = y < scales.chance(0.5) ? y + LABEL_GAP_PX : y - LABEL_GAP_PX - label.offsetHeight;
    label.style.cssText = `left: ${clamp(left, 0, scales.width - label.offsetWidth)}px; top: ${Math.max(top, 0)}px`;
    return words;
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

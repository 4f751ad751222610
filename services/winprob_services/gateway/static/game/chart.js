// The game's chart on the page: drawing it, zoom, the keyboard, and saving it as a picture.

import { $, render } from "../common/dom.js";
import { dayOf, scoreLine, versus } from "../common/parts.js";
import { loadPlotly, plain, shade } from "../common/plot.js";
import { figure } from "./figure.js";
import { describe } from "./labels.js";

/** @import { View } from "./figure.js" */

// plotly's own toolbar has a button that uploads the chart.
const CONFIG = {
  responsive: true,
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "autosize",
};
const TITLE_ROOM = 1800; // The type's size times the letters that fit across a saved picture.
/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };

export class Chart {
  /** @type {View | undefined} */
  #view;
  /** @type {Plotly | undefined} */
  #plotly;
  /** @type {boolean | undefined} */
  #real; // Whether the axis now drawn is real time. The other axis starts without a zoom.
  /** @type {string | undefined} */
  #pointed; // The id of the play that the keyboard is on.

  /** @param {Plot} element */
  constructor(element) {
    this.element = element;
    element.onkeydown = (event) => this.#step(event);
    element.onblur = element.onpointermove = () => this.#pointed && this.#label(undefined);
    $("#unzoom").onclick = () => {
      this.#plotly?.relayout(element, { "xaxis.autorange": true });
      element.focus();
    };
  }

  /** @param {View} view */
  async draw(view) {
    this.#view = view;
    const plotly = await loadPlotly();
    if (view !== this.#view) return;
    const zoom = view.real === this.#real && this.#zoom();
    this.#real = view.real;
    $("#unzoom").hidden = !zoom;
    await plotly.react(this.element, { ...figure(view, zoom), config: CONFIG });
    if (!this.#plotly) this.element.on("plotly_relayout", () => this.#view && this.draw(this.#view));
    this.#plotly = plotly;
    if (this.#pointed) this.#label(this.#pointed);
  }

  /**
   * Move the keyboard to the chart, on one play.
   * @param {string} [id]
   */
  point(id) {
    if (!id) return;
    this.element.focus();
    this.#label(id);
  }

  /** A picture travels without its page, so it carries the score and the marks. */
  async download() {
    if (!this.#view) return;
    const { game, marks, even } = this.#view;
    const { data, layout } = figure(this.#view);
    const facts = [
      "Win probability",
      game.display.league_title,
      dayOf(game),
      even ? "Without the spread" : game.display.spread,
      ...marks,
    ];
    const score = (game.rows && scoreLine(game, game)) || versus(game);
    const headline = `${score} · ${game.display.status}`;
    const title = {
      text: `<b>${plain(headline)}</b>`,
      subtitle: { text: plain(facts.filter(Boolean).join(" · ")), font: { size: 15, color: shade("muted") } },
      font: { size: Math.min(26, TITLE_ROOM / headline.length), color: shade("text") },
      x: 0,
      xref: "paper",
    };
    const framed = { ...layout, title, showlegend: true, margin: { l: 64, r: 40, t: 110, b: 48 } };
    const file = { format: "png", width: 1280, height: 720, scale: 1.5, filename: game.game_id };
    await (await loadPlotly()).downloadImage({ data, layout: framed }, file);
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const rows = this.#view?.rows;
    if (!(event.key in STEPS) || event.altKey || event.metaKey || !rows?.length) return;
    event.preventDefault();
    const at = this.#indexOf(this.#pointed);
    this.#label(
      rows[Math.max(0, Math.min(rows.length - 1, (at < 0 ? rows.length : at) + STEPS[event.key]))].play_id,
    );
  }

  /** @param {string} [id] */
  #label(id) {
    this.#pointed = id;
    const view = this.#view;
    const row = view?.rows[this.#indexOf(id)];
    render($("#readout"), row && Object.values(describe(view, row)).filter(Boolean).join(". "));
    if (!row) this.#plotly?.Fx.unhover(this.element);
    else
      this.#plotly?.Fx.hover(this.element, [
        { curveNumber: 0, pointNumber: this.element.data[0].customdata.indexOf(id) },
      ]);
  }

  #zoom() {
    const axis = this.element.layout.xaxis;
    return axis.autorange === false && axis.range;
  }

  /** @param {string} [id] */
  #indexOf(id) {
    return this.#view?.rows.findIndex((row) => row.play_id === id) ?? -1;
  }
}

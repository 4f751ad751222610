// The scorer's panel: its buttons and keys, and what it says of the air.

import { link } from "../../common/address.js";
import { kit } from "../../common/colours.js";
import { $, h, render, targetOf } from "../../common/dom.js";
import { copies } from "../../common/forms.js";
import { SIDES } from "../../common/graphics.js";
import { periodLength, periodName } from "../../common/periods.js";
import { isOpen } from "../desk.js";
import { airState } from "./air.js";
import { clockText } from "./clock.js";
import { periodChoices, steps, team, timer } from "./view.js";

/** @import { Listing } from "../listing.js" */
/** @import { Scorer } from "./scorer.js" */
/** @import { Act } from "./view.js" */
/** @typedef {{ act: Act | "resend", side: Side, by?: string }} Press The data of a button. */

const ASKING_MS = 4000;

export class Panel {
  /** @type {Scorer | null} */
  #scorer = null;
  #listing;
  /** @type {string | null} */
  #asking = null;
  #askingTimer = 0;
  #problem = "";
  #hasBeenClicked = false;
  /** @type {string | null} */
  #token = null;
  #form = $("#set-clock");

  /** @param {Listing} listing */
  constructor(listing) {
    this.#listing = listing;
    $("#panel").onclick = (event) => {
      const press = targetOf(event).closest("button")?.dataset;
      // The second half of a double click on Take over lands here.
      if (press?.act && (event.detail < 2 || this.#hasBeenClicked)) this.#press(/** @type {Press} */ (press));
      this.#hasBeenClicked ||= event.detail === 1;
    };
    addEventListener("keydown", (event) => this.#key(event));
    // Firefox presses the focused button as Space comes up.
    addEventListener(
      "keyup",
      (event) => event.key === " " && this.#buttonFor(event) && event.preventDefault(),
    );
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#setClock();
    };
    this.#form.oninput = ({ target }) => {
      const { minutes, seconds } = this.#form.elements;
      if (target === minutes && /[:. ]$/.test(minutes.value)) {
        minutes.value = minutes.value.slice(0, -1);
        seconds.focus();
      }
      this.#say("");
    };
    $("#address").onfocus = () => $("#address").select();
    copies($("#copy"), () => $("#address").value);
  }

  /**
   * Show a scorer's game, or with null none.
   * @param {Scorer | null} scorer
   */
  show(scorer) {
    if (scorer !== this.#scorer) {
      [this.#scorer, this.#asking, this.#problem, this.#hasBeenClicked] = [scorer, null, "", false];
      scorer?.claim();
      if (scorer) this.#findReadToken();
    }
    $("#panel").hidden = $("#overlay").hidden = !scorer;
    this.#draw();
  }

  /** So that the keys score, and do not type. */
  focus() {
    $("#panel").focus({ preventScroll: true });
  }

  #draw() {
    if (!this.#scorer) return;
    const { sheet, record } = this.#scorer;
    const game = this.#listing.games.get(record.id);
    if (game) $("#panel").style.cssText = kit(game);
    for (const side of SIDES) {
      $(`#panel .side.${side}`).ariaLabel = record.names[side];
      render($(`#panel .side.${side}`), team(sheet, side));
    }
    render($("#timer"), timer(sheet));
    render($("#steps"), steps(sheet, this.#asking));

    const { tone, text, resend } = this.#problem
      ? { tone: "bad", text: this.#problem }
      : airState(this.#scorer, this.#listing);
    $("#air").dataset.tone = tone;
    render($("#air p"), text);
    $("#resend").hidden = !resend;
    $("#adopt").hidden = !resend || record.paused || !game || !isOpen(game);
    render(
      $("#chances"),
      game &&
        SIDES.map((side) =>
          h(`span.${side}`, h("span", game.display[side]), h("b", game.display[`${side}_pct`])),
        ),
    );

    const { period, set } = this.#form.elements;
    render(period, periodChoices(sheet));
    set.disabled = sheet.state.final;

    const query = { game: record.id, ...(this.#token && { token: this.#token }) };
    const address = String(new URL(link("overlay", query), location.href));
    if ($("#address").value !== address) $("#address").value = address;
    $("#needs-token").hidden = !this.#token;
  }

  /** The overlay may need a read token that this page was not given, so its address then has a blank. */
  async #findReadToken() {
    const reply = await fetch(link("api/v1/models", { delay: null })).catch(() => null);
    this.#token = reply?.status === 401 ? "READ_TOKEN" : null;
  }

  /** @param {Press} press */
  #press({ act, side, by }) {
    if (!this.#scorer) return;
    const { sheet } = this.#scorer;
    const isConfirmed = this.#asking === act;
    [this.#asking, this.#problem] = [null, ""];
    if (act === "end" && sheet.isLevel)
      return this.#say("A game cannot end level. Mend the score, or play on.");
    if (act === "nextPeriod" && !sheet.canPlayOn) return this.#say("Overtime needs a level score.");
    const isEarly = sheet.clock > 0 || (act === "end" && sheet.canPlayOn);
    if (["nextPeriod", "end"].includes(act) && isEarly && !isConfirmed) return this.#ask(act);
    if (act === "resend") this.#scorer.resume();
    else if (act === "run") sheet.run(!sheet.isRunning);
    else if (act === "nudge") sheet.nudge(Number(by));
    else sheet[act](side, Number(by));
    this.#draw();
  }

  /** @param {string} act */
  #ask(act) {
    clearTimeout(this.#askingTimer);
    this.#askingTimer = setTimeout(() => (this.#asking = null), ASKING_MS);
    this.#asking = act;
    this.#draw();
  }

  /** @param {string} problem */
  #say(problem) {
    this.#problem = problem;
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.key === "Escape" && this.#form.contains(targetOf(event))) return this.#leaveForm();
    const control = this.#buttonFor(event);
    if (!control) return;
    event.preventDefault();
    if (event.repeat && control.dataset.act !== "nudge") return;
    if (control instanceof HTMLInputElement) control.focus();
    else control.click();
  }

  /** @param {KeyboardEvent} event @returns {HTMLElement | null} */
  #buttonFor(event) {
    const { key = "", shiftKey, ctrlKey, metaKey, altKey } = event;
    // A list keeps only its arrows: a letter would choose in it, and "A" is for Automatic failover.
    const isTyping = targetOf(event).matches(key.startsWith("Arrow") ? "input, select" : "input:read-write");
    if (!this.#scorer || isTyping || altKey) return null;
    const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
    if ((ctrlKey || metaKey) && name !== "Z") return null;
    return $("#panel").querySelector(
      `[aria-keyshortcuts="${CSS.escape(shiftKey ? `Shift+${name}` : name)}"]`,
    );
  }

  #setClock() {
    if (!this.#scorer) return;
    const { sheet } = this.#scorer;
    const fields = this.#form.elements;
    const period = Number(fields.period.value);
    const [minutes, seconds] = [fields.minutes, fields.seconds].map(({ value }) =>
      value.trim().replace(",", "."),
    );
    const clock = 60 * Number(minutes) + Number(seconds);
    const isTime = /^\d*$/.test(minutes) && /^([0-5]?\d(\.\d)?)?$/.test(seconds) && minutes + seconds !== "";
    const [name, length] = [periodName(sheet.rules, period), periodLength(sheet.rules, period)];
    if (!isTime || clock > length)
      return this.#say(`Give the minutes and seconds left in ${name}, up to ${clockText(length)}.`);
    sheet.setClock(period, clock);
    this.#leaveForm();
  }

  #leaveForm() {
    this.#form.reset();
    this.focus();
    this.#say("");
  }
}

// The scorer's panel: its buttons and keys, and what it says of the air.

import { link } from "../../common/address.js";
import { kit } from "../../common/colours.js";
import { $, h, render } from "../../common/dom.js";
import { copies } from "../../common/forms.js";
import { SIDES } from "../../common/graphics.js";
import { isOpen } from "../desk.js";
import { airState } from "./air.js";
import { clockText, periodLength, periodName } from "./clock.js";
import { periodChoices, steps, team, timer } from "./view.js";

const ASKING_MS = 4000;

export class Panel {
  #scorer = null;
  #listing;
  #asking = null;
  #askingTimer;
  #problem = "";
  #hasBeenClicked = false;
  #token = null;
  #form = $("#set-clock");

  constructor(listing) {
    this.#listing = listing;
    $("#panel").onclick = ({ target, detail }) => {
      // The second half of a double click on Take over lands here.
      if (detail < 2 || this.#hasBeenClicked) this.#press(target.closest("[data-act]")?.dataset);
      this.#hasBeenClicked ||= detail === 1;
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
      if (target.name === "minutes" && /[:. ]$/.test(target.value)) {
        target.value = target.value.slice(0, -1);
        this.#form.elements.seconds.focus();
      }
      this.#say("");
    };
    $("#address").onfocus = ({ target }) => target.select();
    copies($("#copy"), () => $("#address").value);
  }

  /** Show a scorer's game, or with null none. */
  show(scorer) {
    if (scorer !== this.#scorer) {
      [this.#scorer, this.#asking, this.#problem, this.#hasBeenClicked] = [scorer, null, "", false];
      scorer?.claim();
      if (scorer) this.#findReadToken();
    }
    $("#panel").hidden = $("#overlay").hidden = !scorer;
    if (scorer) this.#draw();
  }

  /** So that the keys score, and do not type. */
  focus() {
    $("#panel").focus({ preventScroll: true });
  }

  #draw() {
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
    render(period, periodChoices(sheet.state));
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

  #press({ act, side, by } = {}) {
    if (!act) return;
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

  #ask(act) {
    clearTimeout(this.#askingTimer);
    this.#askingTimer = setTimeout(() => (this.#asking = null), ASKING_MS);
    this.#asking = act;
    this.#draw();
  }

  #say(problem) {
    this.#problem = problem;
    this.#draw();
  }

  #key(event) {
    if (event.key === "Escape" && this.#form.contains(event.target)) return this.#leaveForm();
    const control = this.#buttonFor(event);
    if (!control) return;
    event.preventDefault();
    if (event.repeat && control.dataset.act !== "nudge") return;
    if (control instanceof HTMLInputElement) control.focus();
    else control.click();
  }

  #buttonFor({ key = "", target, shiftKey, ctrlKey, metaKey, altKey }) {
    // A list keeps only its arrows: a letter would choose in it, and "A" is for Automatic failover.
    const isTyping = target.matches(key.startsWith("Arrow") ? "input, select" : "input:read-write");
    if (!this.#scorer || isTyping || altKey) return null;
    const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
    if ((ctrlKey || metaKey) && name !== "Z") return null;
    return $(`#panel [aria-keyshortcuts="${CSS.escape(shiftKey ? `Shift+${name}` : name)}"]`);
  }

  #setClock() {
    const { sheet } = this.#scorer;
    const fields = this.#form.elements;
    const period = Number(fields.period.value);
    const [minutes, seconds] = [fields.minutes, fields.seconds].map(({ value }) =>
      value.trim().replace(",", "."),
    );
    const clock = 60 * minutes + Number(seconds);
    const isTime = /^\d*$/.test(minutes) && /^([0-5]?\d(\.\d)?)?$/.test(seconds) && minutes + seconds !== "";
    if (!isTime || clock > periodLength(period))
      return this.#say(
        `Give the minutes and seconds left in ${periodName(period)}, up to ${clockText(periodLength(period))}.`,
      );
    sheet.setClock(period, clock);
    this.#leaveForm();
  }

  #leaveForm() {
    this.#form.reset();
    this.focus();
    this.#say("");
  }
}

// The games that this browser scores. Their clocks run whichever of them is on screen.

import { Scorer } from "./scorer.js";
import { stateOf } from "./scoresheet.js";
import { TAB, discard, records } from "./storage.js";

export class Scorers extends Map {
  /** `changed` follows each change to a sheet, and each tenth of a second while a clock runs. */
  constructor(changed) {
    super();
    this.changed = changed;
    this.#load();
    addEventListener("storage", () => this.#reload());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#reload());
    addEventListener("beforeunload", (event) => this.#some((one) => one.isBusy) && event.preventDefault());
    new Worker(new URL("metronome.js", import.meta.url)).onmessage = () => {
      for (const scorer of this.values()) scorer.tick();
      if (this.#some((one) => one.sheet.isRunning)) changed();
    };
  }

  /** A held game's figures are old, so they wait for the operator to bring them up to date. */
  takeOver(game, correction) {
    const { home, away } = game.display;
    const record = { id: game.game_id, names: { home, away }, state: stateOf(game), steps: [], tab: TAB };
    const scorer = new Scorer({ ...record, paused: game.held }, this.changed);
    this.set(record.id, scorer);
    if (correction) scorer.sheet.step("the scoreboard's jump", correction);
    else scorer.send();
  }

  discard(id) {
    this.delete(id);
    discard(id);
  }

  #some(test) {
    return [...this.values()].some(test);
  }

  #load() {
    const stored = new Map(records().map((record) => [record.id, record]));
    for (const id of this.keys()) if (!stored.has(id)) this.delete(id);
    for (const [id, record] of stored) {
      if (this.has(id)) this.get(id).sheet.record = record;
      else this.set(id, new Scorer(record, this.changed));
    }
  }

  #reload() {
    this.#load();
    this.changed();
  }
}

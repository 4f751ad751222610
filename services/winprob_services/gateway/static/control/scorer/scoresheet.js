// One game as its scorer has it, with every step that can be undone. It outlasts the page.

import { REGULATION, clockText, periodLength, periodName, secondsLeft } from "./clock.js";

const MAX_SCORE = 300;
const OTHER = { home: "away", away: "home" };

export const TIP_OFF = {
  period: 1,
  clock: periodLength(1),
  since: null,
  home_score: 0,
  away_score: 0,
  ball: null,
  home_fouls: 0,
  away_fouls: 0,
  final: false,
};

/** A game's state as it is on air, which does not tell the team fouls. */
export function stateOf({ status, period, clock, home_score, away_score, ball }) {
  if (status === "scheduled") return TIP_OFF;
  const scores = { home_score: home_score ?? 0, away_score: away_score ?? 0 };
  return { ...TIP_OFF, period, clock, ...scores, ball, home_fouls: null, away_fouls: null };
}

export class Scoresheet {
  /** `record` has the sides' `names`, the `state` and the `steps`. `changed` follows each change to it. */
  constructor(record, changed) {
    this.record = record;
    this.changed = changed;
  }

  get state() {
    return this.record.state;
  }

  get clock() {
    return secondsLeft(this.state);
  }

  get isRunning() {
    return this.state.since !== null;
  }

  get isLevel() {
    return this.state.home_score === this.state.away_score;
  }

  get canPlayOn() {
    return this.state.period < REGULATION || this.isLevel;
  }

  get lastStep() {
    return this.record.steps.at(-1)?.label;
  }

  /** A basket gives the other side the ball. */
  score(side, points) {
    const score = this.state[`${side}_score`] + points;
    if (score < 0 || score > MAX_SCORE) return;
    const label = `${this.record.names[side]} ${points > 0 ? "+" : "−"}${Math.abs(points)}`;
    this.step(label, { [`${side}_score`]: score, ...(points > 0 && { ball: OTHER[side] }) });
  }

  foul(side, count) {
    const fouls = this.state[`${side}_fouls`] + count;
    const label = `${this.record.names[side]} foul${count > 0 ? "" : " removed"}`;
    if (fouls >= 0) this.step(label, { [`${side}_fouls`]: fouls });
  }

  giveBall(side) {
    const ball = this.state.ball === side ? null : side;
    this.step(ball ? `${this.record.names[side]} ball` : "nobody's ball", { ball });
  }

  // Starting, stopping and nudging are no steps: after a whistle, Undo should take back the basket.
  run(running) {
    this.#change(this.#clockAt(this.clock, running));
  }

  nudge(seconds) {
    const clock = Math.min(Math.max(this.clock + seconds, 0), periodLength(this.state.period));
    this.#change(this.#clockAt(clock, this.isRunning));
  }

  setClock(period, clock) {
    const label = `clock to ${periodName(period)} ${clockText(clock)}`;
    const fouls = period !== this.state.period && { home_fouls: null, away_fouls: null };
    this.step(label, { period, ...this.#clockAt(clock, this.isRunning), ...fouls });
  }

  nextPeriod() {
    const period = this.state.period + 1;
    const fresh = { ball: null, home_fouls: 0, away_fouls: 0 };
    this.step(`start of ${periodName(period)}`, { period, ...this.#clockAt(periodLength(period)), ...fresh });
  }

  end() {
    this.step("end of game", { ...this.#clockAt(0), final: true });
  }

  /** Only what a step changed is put back, so undoing a basket leaves the clock running. */
  step(label, changes) {
    const now = { ...this.state, ...this.#clockAt(this.clock) };
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, now[name]]));
    this.record.steps.push({ label, before });
    this.#change(changes);
  }

  undo() {
    this.#change(this.record.steps.pop().before);
  }

  #clockAt(clock, running = false) {
    return { clock, since: running && clock > 0 ? Date.now() : null };
  }

  #change(changes) {
    this.record.state = { ...this.state, ...changes };
    this.changed();
  }
}

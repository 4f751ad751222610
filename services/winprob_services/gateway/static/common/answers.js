// The answer to a form, which is never shown as current beside inputs that did not give it.

import { Refusal, refresher } from "./api.js";
import { render } from "./dom.js";
import { sentence, showFaults } from "./forms.js";

/**
 * Keep `parts` of the page in step with `form`. Call `ask` when the question changes, and `refresh` when only
 * its answer may have. `progress` says that one is awaited, or why there is none.
 * @template T
 * @param {{ form: HTMLFormElement, parts: HTMLElement[], progress: HTMLElement }} page
 * @param {() => Promise<T>} load
 * @param {(result: T) => unknown} show
 */
export function answerer({ form, parts, progress }, load, show) {
  let question = 0;

  /** @param {"awaited" | "failed" | "current"} state */
  function become(state, words = "") {
    for (const part of parts) {
      part.dataset.answer = state;
      part.inert = state !== "current"; // So that no link in it fetches the old answer.
    }
    progress.dataset.state = state;
    render(progress, words);
  }

  /** @param {Error} error */
  function fail(error) {
    if (!(error instanceof Refusal)) return become("failed", `${sentence(error.message)} Trying again…`);
    become("failed", showFaults(form, error.fields).join(" ") || sentence(error.message));
  }

  const refresh = refresher(
    async () => {
      const asked = question;
      const result = await load().catch((error) => {
        if (asked === question) fail(error);
        throw error;
      });
      return { asked, result };
    },
    ({ asked, result }) => {
      if (asked !== question) return;
      showFaults(form);
      become("current");
      return show(result);
    },
    () => {},
  );

  function ask() {
    question += 1;
    if (progress.dataset.state !== "failed") become("awaited", "Loading…");
    refresh();
  }
  return { ask, refresh };
}

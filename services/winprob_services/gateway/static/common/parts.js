// Parts that several pages share.

import { link } from "./address.js";
import { h } from "./dom.js";
import { leagueTag, marks, showing } from "./graphics.js";

/** @import { Signal } from "./board.js" */

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) => h("p.panel.empty", h("strong", title), advice);

/**
 * Labelled figures, from `[label, value]` pairs. One without a value is left out.
 * @param {Child[][]} pairs
 */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([label, value]) => value && h("div", h("dt", label), h("dd", value))),
  );

/** @param {number} seconds */
export const timeOfDay = (seconds) => new Date(1000 * seconds).toLocaleTimeString([], { timeStyle: "short" });

/**
 * The reader's own, such as EST, as it was at that time.
 * @param {number} seconds
 */
export const timeZone = (seconds) =>
  new Intl.DateTimeFormat([], { timeZoneName: "short" })
    .formatToParts(1000 * seconds)
    .find(({ type }) => type === "timeZoneName")?.value;

/**
 * The league's date is the same wherever the reader is.
 * @param {Pick<Game, "date">} game
 */
export const dayOf = ({ date }) =>
  date && new Date(date).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });

/** @param {{ display: Sides<string | null> }} game @param {Score} row */
export const scoreLine = ({ display }, row) =>
  row.home_score == null ? "" : `${display.away} ${row.away_score}, ${display.home} ${row.home_score}`;

/** @param {Game} game */
export const versus = ({ display, neutral }) => `${display.away} ${neutral ? "vs" : "at"} ${display.home}`;

/**
 * What each outcome of the next event would leave, as a link to the present state in the Calculator.
 * @param {Game} game @param {Signal} board
 */
export function whatIf(game, board) {
  const outcomes = game.display.what_if ?? [];
  if (!outcomes.length && !game.situation) return null;
  const href = game.situation && link("calculator", Object.fromEntries(new URLSearchParams(game.situation)));
  const teams = [...new Set(outcomes.map(({ team }) => team))];
  return h(
    "a.what-if",
    { ...showing(game, board), "data-key": "what if", "data-game": game.game_id, href: href || null },
    h("span.if", teams.length === 1 ? `What if ${teams[0]}` : "What if"),
    href && h("span.open", "Open in the Calculator"),
    h(
      "span.outcomes",
      outcomes.map(({ outcome, team, chance }) =>
        h(
          `span.outcome.${team === game.display.home ? "home" : "away"}`,
          h("span", teams.length > 1 && `${team} `, outcome.toLowerCase()),
          " ",
          h("b", chance),
        ),
      ),
    ),
  );
}

/**
 * An alert that was taken back in silence, as when a rehearsal is rewound, is no news.
 * @param {Alert} alert
 */
export const isListed = (alert) => alert.announced || alert.status !== "retracted";

/**
 * `alerts` come newest first.
 * @param {Alert[]} alerts
 */
export function alertList(alerts, withLeague = false) {
  if (!alerts.length)
    return h("p.note", "None yet. Big swings, comebacks and upsets appear here as they happen.");
  return h(
    "ol.alerts",
    alerts.map((alert) =>
      h(
        `li.${alert.status}`,
        { "data-key": alert.id },
        h(
          "a",
          { href: alert.game_id && link("game", { id: alert.game_id }) },
          h(
            "div.row",
            h(
              "span.kind",
              alert.kind.replaceAll("_", " "),
              alert.status !== "raised" && ` · ${alert.status}`,
            ),
            withLeague && leagueTag(alert),
            h("span.push", marks(alert.marks)),
          ),
          h(
            "span.note",
            [alert.when, alert.home && alert.away && scoreLine({ display: alert }, alert)]
              .filter(Boolean)
              .join(" · "),
          ),
          h("p", alert.text),
          alert.record && h("p.note", alert.record),
        ),
      ),
    ),
  );
}

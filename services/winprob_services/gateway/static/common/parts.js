// Parts that several pages share.

import { link } from "./address.js";
import { h } from "./dom.js";
import { leagueTag, marks } from "./graphics.js";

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
 * The league's date is the same wherever the reader is.
 * @param {Game} game
 */
export const dayOf = ({ date }) =>
  date && new Date(date).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });

/** @param {{ display: Sides<string | null> }} game @param {Score} row */
export const scoreLine = ({ display }, row) =>
  row.home_score == null ? "" : `${display.away} ${row.away_score}, ${display.home} ${row.home_score}`;

/** @param {Game} game */
export const versus = ({ display, neutral }) => `${display.away} ${neutral ? "vs" : "at"} ${display.home}`;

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
